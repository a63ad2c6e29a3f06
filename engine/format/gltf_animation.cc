#include "engine/format/gltf_animation.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/encoding.h"
#include "engine/format/labels.h"
#include "engine/format/repair.h"

namespace posed::gltf {
namespace {

struct NodeProperty {
  size_t node;
  Channel channel;
};

std::optional<Channel> ChannelNamed(std::string_view name) {
  if (name == "translation") return Channel::kTranslation;
  if (name == "rotation") return Channel::kRotation;
  if (name == "scale") return Channel::kScale;
  if (name == "weights") return Channel::kCurves;
  return std::nullopt;
}

// For a pointer such as "/nodes/3/rotation".
std::optional<NodeProperty> ParsePointer(std::string_view pointer) {
  constexpr std::string_view kNodes = "/nodes/";
  if (!pointer.starts_with(kNodes)) return std::nullopt;
  size_t node = 0;
  const auto [slash, error] = std::from_chars(pointer.begin() + kNodes.size(), pointer.end(), node);
  if (error != std::errc() || slash == pointer.end() || *slash != '/') return std::nullopt;
  const std::optional<Channel> channel = ChannelNamed({slash + 1, pointer.end()});
  return channel ? std::optional<NodeProperty>({node, *channel}) : std::nullopt;
}

// Nothing for a channel that is skipped.
Result<std::optional<NodeProperty>> ReadTarget(const Json& target, size_t nodes,
                                               Warnings& warnings) {
  if (const Json json = target["extensions"]["KHR_animation_pointer"]["pointer"]; json.present()) {
    const std::string_view pointer = POSED_TRY(json.Text());
    const std::optional<NodeProperty> property = ParsePointer(pointer);
    if (!property) {
      warnings.Add(target.place(), "skipped: {} is no node's transform or weights",
                   Quoted(pointer));
    } else if (property->node >= nodes) {
      return json.Refuse("{} is out of range: the file has {} nodes", Quoted(pointer), nodes);
    }
    return property;
  }
  if (!target["node"].present()) {
    warnings.Add(target.place(), "skipped: it names no node");
    return std::nullopt;
  }
  const size_t node = POSED_TRY(target["node"].Index(nodes, "nodes"));
  const std::string_view path = POSED_TRY(target["path"].Text());
  if (const std::optional<Channel> channel = ChannelNamed(format::Lowercase(format::Trim(path)))) {
    return NodeProperty{node, *channel};
  }
  warnings.Add(target.place(), "skipped: the path {} is unknown", Quoted(path));
  return std::nullopt;
}

Result<Interpolation> ReadInterpolation(const Json& json) {
  const std::string_view name = format::Trim(POSED_TRY(json.Text("LINEAR")));
  if (format::EqualsAnyCase(name, "LINEAR")) return Interpolation::kLinear;
  if (format::EqualsAnyCase(name, "STEP")) return Interpolation::kStep;
  if (format::EqualsAnyCase(name, "CUBICSPLINE")) return Interpolation::kCubic;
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
  ChannelPlan plan{sampler, POSED_TRY(FindAccessorOfWidth(document, sampler["input"], 1))};
  const size_t nodes = POSED_TRY(document.root["nodes"].Count());
  const auto target = POSED_TRY(ReadTarget(channel["target"], nodes, warnings));
  if (!target) return plan;

  plan.node = target->node;
  plan.channel = target->channel;
  plan.interpolation = POSED_TRY(ReadInterpolation(sampler["interpolation"]));
  const int width = MakeTrack({}, plan.channel).width;
  plan.values = POSED_TRY(plan.channel == Channel::kCurves
                              ? FindAccessor(document, sampler["output"])
                              : FindAccessorOfWidth(document, sampler["output"], width));
  return plan;
}

Result<AnimationPlan> PlanAnimation(const Document& document, const Json& animation,
                                    NumberBudget& budget, Warnings& warnings) {
  AnimationPlan plan{format::FitLabel(POSED_TRY(animation["name"].Text("")))};
  const Json channels = animation["channels"];
  const size_t count = POSED_TRY(channels.Count());
  if (count > limits::kTracks) {
    return OverLimit("{}: {} are more than the limit of {}", channels.place(), count,
                     limits::kTracks);
  }
  std::map<std::pair<size_t, Channel>, size_t> latest;
  for (size_t i = 0; i < count; ++i) {
    const ChannelPlan& channel = plan.channels.emplace_back(
        POSED_TRY(PlanChannel(document, channels[i], animation["samplers"], warnings)));
    POSED_TRY(budget.Spend(channel.times.numbers() + channel.values.numbers(), channels[i]));
    if (!channel.node) continue;
    const auto [entry, fresh] = latest.try_emplace({*channel.node, channel.channel}, i);
    if (fresh) continue;
    warnings.Add(channels[i].place(), "it replaces channel {}, which has the same target",
                 entry->second);
    plan.channels[std::exchange(entry->second, i)].node.reset();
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

// The track may come out with no keys.
Result<Track> ReadTrack(const ChannelPlan& plan, std::span<const float> times,
                        const Skeleton& skeleton, int joint, Buffers& buffers, Warnings& warnings) {
  const std::string& place = plan.sampler.place();
  const int curves = skeleton.curves_of(joint).count;
  Track track = MakeTrack(TargetOf(skeleton, joint), plan.channel, std::max(curves, 1));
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
  return track;
}

// Every track holds a copy of its joint's path, which a deep skeleton makes long.
Status CheckTargetBytes(std::span<const AnimationPlan> plans, const Skeleton& skeleton,
                        const std::map<size_t, int>& joints) {
  size_t bytes = 0;
  for (const AnimationPlan& plan : plans) {
    for (const ChannelPlan& channel : plan.channels) {
      if (channel.node) bytes += skeleton.path(joints.at(*channel.node)).size();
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
                                    Buffers& buffers, Warnings& warnings) {
  std::map<size_t, int> joints;  // By node.
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    joints.emplace(*skeleton.joints()[joint].node, joint);
  }
  POSED_TRY(CheckTargetBytes(plans, skeleton, joints));

  std::vector<Clip> clips;
  for (const AnimationPlan& plan : plans) {
    Clip clip{.name = plan.name, .skeleton = skeleton.name(), .duration = 0};
    for (const ChannelPlan& channel : plan.channels) {
      const std::vector<float> times =
          POSED_TRY(Within(channel.sampler["input"].place(), ReadFloats(channel.times, buffers)));
      if (!channel.node) {
        if (!times.empty()) clip.duration = std::max<double>(clip.duration, times.back());
        continue;
      }
      Track track = POSED_TRY(
          ReadTrack(channel, times, skeleton, joints.at(*channel.node), buffers, warnings));
      if (track.times.empty()) {
        warnings.Add(channel.sampler.place(), "skipped: it has no keys");
      } else {
        clip.tracks.push_back(std::move(track));
      }
    }
    clip.duration = std::max(clip.duration, LastKeyTime(clip.tracks));
    clip.frame_rate = GuessFrameRate(clip.tracks);
    clips.push_back(std::move(clip));
  }
  format::NameClips(clips);
  return clips;
}

}  // namespace posed::gltf
