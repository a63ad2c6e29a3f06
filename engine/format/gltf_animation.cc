#include "engine/format/gltf_animation.h"

#include <algorithm>
#include <map>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/gltf_extras.h"
#include "engine/format/labels.h"
#include "engine/format/repair.h"

namespace posed::gltf {
namespace {

std::optional<Channel> ChannelNamed(std::string_view name) {
  if (name == "translation") return Channel::kTranslation;
  if (name == "rotation") return Channel::kRotation;
  if (name == "scale") return Channel::kScale;
  if (name == "weights") return Channel::kCurves;
  return std::nullopt;
}

// Leaves the plan skipped if no field can stand for the property.
Status PlanPointer(const Document& document, const Json& json, ChannelPlan& plan,
                   Warnings& warnings) {
  const std::string_view pointer = POSED_TRY(json.Text());
  const auto skip = [&](std::string_view why) {
    warnings.Add(json.place(), "skipped: {} {}", Quoted(pointer), why);
    return Status();
  };
  if (pointer.size() > limits::kLabelBytes) return skip("is too long for a field's name");
  const std::optional<Property> property = ParsePointer(pointer);
  if (!property) return skip("points at no property of an object");
  if (const size_t nodes = POSED_TRY(document.root["nodes"].Count()); property->node >= nodes) {
    return json.Refuse("{} is out of range: the file has {} nodes", Quoted(pointer), nodes);
  }
  if (const std::optional<Channel> channel = ChannelNamed(property->field);
      channel && property->node) {
    plan.target = {property->node};
    plan.channel = *channel;
  } else {
    const Json output = POSED_TRY(document.Follow(plan.sampler["output"], "accessors"));
    if (property->field == "weights" || POSED_TRY(output["type"].Text()).starts_with("MAT")) {
      return skip("is a list or a matrix, which no field can hold");
    }
    plan.target = *property;
    plan.channel = Channel::kField;
    plan.field = FindType(document.root, pointer,
                          POSED_TRY(FindAccessor(document, plan.sampler["output"])).width);
  }
  plan.skipped = false;
  return {};
}

Status PlanTarget(const Document& document, const Json& target, ChannelPlan& plan,
                  Warnings& warnings) {
  if (const Json json = target["extensions"]["KHR_animation_pointer"]["pointer"]; json.present()) {
    return PlanPointer(document, json, plan, warnings);
  }
  if (!target["node"].present()) {
    warnings.Add(target.place(), "skipped: it names no node");
    return {};
  }
  const size_t nodes = POSED_TRY(document.root["nodes"].Count());
  plan.target = {POSED_TRY(target["node"].Index(nodes, "nodes"))};
  const std::string_view path = POSED_TRY(target["path"].Text());
  if (const std::optional<Channel> channel = ChannelNamed(Lowercase(format::Trim(path)))) {
    plan.channel = *channel;
    plan.skipped = false;
  } else {
    warnings.Add(target.place(), "skipped: the path {} is unknown", Quoted(path));
  }
  return {};
}

Result<Interpolation> ReadInterpolation(const Json& json) {
  const std::string_view name = format::Trim(POSED_TRY(json.Text("LINEAR")));
  if (EqualsAnyCase(name, "LINEAR")) return Interpolation::kLinear;
  if (EqualsAnyCase(name, "STEP")) return Interpolation::kStep;
  if (EqualsAnyCase(name, "CUBICSPLINE")) return Interpolation::kCubic;
  return json.Refuse("expected LINEAR, STEP or CUBICSPLINE, found {}", Quoted(name));
}

Result<Accessor> FindAccessorOfWidth(const Document& document, const Json& index, size_t width) {
  Accessor accessor = POSED_TRY(FindAccessor(document, index));
  if (accessor.width == width) return accessor;
  return index.Refuse("the elements of {} must have {} numbers, not {}", accessor.json.place(),
                      width, accessor.width);
}

Result<ChannelPlan> PlanChannel(const Document& document, const Json& channel, const Json& samplers,
                                Warnings& warnings) {
  const size_t sampler_count = POSED_TRY(samplers.Count());
  const Json sampler =
      samplers[POSED_TRY(channel["sampler"].Index(sampler_count, "samplers in this animation"))];
  auto input = POSED_TRY(FindAccessorOfWidth(document, sampler["input"], 1));
  ChannelPlan plan{sampler, std::move(input)};
  POSED_TRY(PlanTarget(document, channel["target"], plan, warnings));
  if (plan.skipped) return plan;

  plan.interpolation = POSED_TRY(ReadInterpolation(sampler["interpolation"]));
  const int width = MakeTrack({}, plan.channel).width;
  plan.values = POSED_TRY(plan.channel == Channel::kCurves || plan.channel == Channel::kField
                              ? FindAccessor(document, sampler["output"])
                              : FindAccessorOfWidth(document, sampler["output"], width));
  return plan;
}

Result<AnimationPlan> PlanAnimation(const Document& document, const Json& animation,
                                    NumberBudget& budget, Warnings& warnings) {
  AnimationPlan plan{format::FitLabel(POSED_TRY(animation["name"].Text(""))), animation["extras"]};
  const Json channels = animation["channels"];
  const size_t count = POSED_TRY(channels.Count());
  if (count > limits::kTracks) {
    return OverLimit("{}: {} are more than the limit of {}", channels.place(), count,
                     limits::kTracks);
  }
  std::map<std::pair<Property, Channel>, size_t> latest;
  for (size_t i = 0; i < count; ++i) {
    const ChannelPlan& channel = plan.channels.emplace_back(
        POSED_TRY(PlanChannel(document, channels[i], animation["samplers"], warnings)));
    POSED_TRY(budget.Spend(channel.times.numbers() + channel.values.numbers(), channels[i]));
    if (channel.skipped) continue;
    const auto [entry, fresh] = latest.try_emplace({channel.target, channel.channel}, i);
    if (fresh) continue;
    warnings.Add(channels[i].place(), "it replaces channel {}, which has the same target",
                 entry->second);
    plan.channels[std::exchange(entry->second, i)].skipped = true;
  }
  return plan;
}

// Cuts the track to the keys that have both a time and a value.
Status MatchCounts(Track& track, const Json& sampler, Warnings& warnings) {
  const size_t stride = track.stride();
  const size_t times = track.times.size();
  if (track.values.size() == times * stride) return {};
  // Values that would fit the other kind of interpolation are tangents taken for values, or the
  // reverse: cutting them would give nonsense.
  const size_t other_stride = track.width * (track.interpolation == Interpolation::kCubic ? 1 : 3);
  if (track.values.size() % stride != 0 || track.values.size() == times * other_stride) {
    return sampler.Refuse("its {} times need {} numbers of output, not {}", times, times * stride,
                          track.values.size());
  }
  const size_t keys = std::min(times, track.values.size() / stride);
  warnings.Add(sampler.place(), "it has {} times but {} values; the first {} are used", times,
               track.values.size() / stride, keys);
  track.times.resize(keys);
  track.values.resize(keys * stride);
  return {};
}

// Drops the weights for which the joint has no curve.
void NarrowTo(Track& track, int width) {
  size_t kept = 0;
  for (size_t i = 0; i < track.values.size(); ++i) {
    if (static_cast<int>(i % track.width) < width) track.values[kept++] = track.values[i];
  }
  track.values.resize(kept);
  track.width = width;
}

// glTF stores a boolean as a number, of which only zero is false.
Track ToBooleans(const Track& numbers) {
  Track track = MakeFieldTrack(numbers.target, numbers.field, ValueType::kBool);
  track.interpolation = Interpolation::kStep;
  for (size_t key = 0; key < numbers.times.size(); ++key) {
    AppendKey(track, numbers.times[key],
              Value::Integer(ValueType::kBool, numbers.value(key)[0] != 0 ? 1 : 0));
  }
  return track;
}

// The track may come out with no keys.
Result<Track> ReadTrack(const ChannelPlan& plan, std::span<const float> times,
                        const Skeleton& skeleton, int node, Buffers& buffers, Warnings& warnings) {
  const std::string& place = plan.sampler.place();
  const int curves = node == kActorNode ? 0 : skeleton.curves_of(node).count;
  const bool boolean = plan.field.type == ValueType::kBool;
  Track track = plan.channel == Channel::kField
                    ? MakeFieldTrack(TargetOf(skeleton, node),
                                     {HashComponent(plan.target.component), plan.target.field},
                                     boolean ? ValueType::kFloat : plan.field.type)
                    : MakeTrack(TargetOf(skeleton, node), plan.channel, std::max(curves, 1));
  track.interpolation = plan.interpolation;
  track.times.assign(times.begin(), times.end());
  track.values =
      POSED_TRY(Within(plan.sampler["output"].place(), ReadFloats(plan.values, buffers)));

  if (const auto implied = static_cast<int>(plan.ImpliedWidth());
      plan.channel == Channel::kCurves && implied != 0 && implied != curves) {
    warnings.Add(place, "its keys have {} weights, but the node has {} morph targets", implied,
                 curves);
    track.width = implied;
    NarrowTo(track, std::min(implied, curves));
  }
  POSED_TRY(MatchCounts(track, plan.sampler, warnings));
  POSED_TRY(format::Repair(track, place, warnings));
  POSED_TRY(Within(place, Validate(track)));
  if (boolean) return ToBooleans(track);
  return track;
}

// The first track on a property gives its field a type. Returns whether this one agrees.
bool Declare(const ChannelPlan& plan, const Track& track, int node,
             std::map<Property, ValueType>& types, std::vector<Field>& fields) {
  const auto [known, fresh] = types.try_emplace(plan.target, plan.field.type);
  if (fresh) {
    fields.push_back({node, plan.target.component, plan.target.field,
                      plan.field.stated.value_or(KeyValue(track, 0))});
  }
  return known->second == plan.field.type;
}

// Every track holds a copy of its joint's path, which a deep skeleton makes long.
Status CheckTargetBytes(std::span<const AnimationPlan> plans, const Skeleton& skeleton,
                        const std::map<size_t, int>& joints) {
  size_t bytes = 0;
  for (const AnimationPlan& plan : plans) {
    for (const ChannelPlan& channel : plan.channels) {
      if (channel.skipped || !channel.target.node) continue;
      bytes += skeleton.path(joints.at(*channel.target.node)).size();
    }
  }
  if (bytes <= limits::kAssetBytes) return {};
  return OverLimit("animations: the paths of their joints add up to more than the limit of {} MiB",
                   limits::kAssetBytes >> 20);
}

}  // namespace

size_t ChannelPlan::ImpliedWidth() const {
  const size_t count = times.count * (interpolation == Interpolation::kCubic ? 3 : 1);
  return count > 0 && values.numbers() % count == 0 ? values.numbers() / count : 0;
}

Result<std::vector<AnimationPlan>> PlanAnimations(const Document& document, NumberBudget& budget,
                                                  Warnings& warnings) {
  const Json animations = document.root["animations"];
  const size_t count = POSED_TRY(animations.Count());
  if (count > limits::kClips) {
    return OverLimit("animations: {} are more than the limit of {}", count, limits::kClips);
  }
  std::vector<AnimationPlan> plans;
  plans.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    plans.push_back(POSED_TRY(PlanAnimation(document, animations[i], budget, warnings)));
  }
  return plans;
}

Result<std::vector<Clip>> ReadClips(std::span<const AnimationPlan> plans, const Skeleton& skeleton,
                                    Buffers& buffers, std::vector<Field>& fields,
                                    Warnings& warnings) {
  std::map<size_t, int> joints;  // By node.
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    joints.emplace(*skeleton.joints()[joint].node, joint);
  }
  POSED_TRY(CheckTargetBytes(plans, skeleton, joints));

  std::vector<Clip> clips;
  std::map<Property, ValueType> types;
  for (const AnimationPlan& plan : plans) {
    Clip clip{.name = plan.name, .skeleton = skeleton.name(), .duration = 0};
    for (const ChannelPlan& channel : plan.channels) {
      const std::vector<float> times =
          POSED_TRY(Within(channel.sampler["input"].place(), ReadFloats(channel.times, buffers)));
      if (channel.skipped) {
        if (!times.empty()) clip.duration = std::max<double>(clip.duration, times.back());
        continue;
      }
      const int node = channel.target.node ? joints.at(*channel.target.node) : kActorNode;
      Track track = POSED_TRY(ReadTrack(channel, times, skeleton, node, buffers, warnings));
      if (track.times.empty()) {
        warnings.Add(channel.sampler.place(), "skipped: it has no keys");
      } else if (track.channel == Channel::kField &&
                 !Declare(channel, track, node, types, fields)) {
        warnings.Add(channel.sampler.place(), "skipped: an earlier clip gives {} another type",
                     Quoted(track.field.name));
      } else {
        clip.tracks.push_back(std::move(track));
      }
    }
    clip.duration = std::max(clip.duration, LastKeyTime(clip.tracks));
    clip.frame_rate = GuessFrameRate(clip.tracks);
    POSED_TRY(ReadExtras(plan.extras, clip, warnings));
    clips.push_back(std::move(clip));
  }
  format::NameClips(clips);
  return clips;
}

}  // namespace posed::gltf
