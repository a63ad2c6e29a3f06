#include "client/cli/script/inline_asset.h"

#include <algorithm>
#include <array>

#include "client/cli/fields.h"
#include "client/cli/readers.h"
#include "client/cli/script/inline_graph.h"
#include "client/cli/script/message_reader.h"
#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "proto/convert/values.h"

namespace posed::cli {
namespace {

using JointIndices = std::map<std::string, int, std::less<>>;

Result<int> FindJoint(const Yaml& place, std::string_view name, const JointIndices& joints) {
  if (const auto found = joints.find(name); found != joints.end()) return found->second;
  return place.Refuse("there is no joint {}{}", Quoted(name), SuggestKey(name, joints));
}

Result<Vec3> ReadVector(const Yaml& yaml, float fallback) {
  std::array numbers{fallback, fallback, fallback};
  POSED_TRY(yaml.Numbers(numbers));
  return Vec3(numbers[0], numbers[1], numbers[2]);
}

Result<Value> ReadTyped(const Yaml& yaml, ValueType type) {
  return Within(yaml.place(), convert::Read(POSED_TRY(ReadValue(yaml, type))));
}

Status AddJoint(const Yaml& yaml, const JointIndices& joints, SkeletonDefinition& out) {
  POSED_TRY(yaml.CheckKeys({"parent", "position", "rotation", "scale", "curves"}));
  Joint joint{.name = std::string(yaml.key())};
  if (const Yaml parent = yaml["parent"]; parent.present()) {
    joint.parent = POSED_TRY(FindJoint(parent, POSED_TRY(parent.Text()), joints));
  }
  joint.rest.translation = POSED_TRY(ReadVector(yaml["position"], 0));
  joint.rest.scale = POSED_TRY(ReadVector(yaml["scale"], 1));
  if (yaml["rotation"].present()) joint.rest.rotation = POSED_TRY(ReadRotation(yaml["rotation"]));
  for (const Yaml& curve : yaml["curves"].OneOrMany()) {
    out.curves.push_back(
        {std::string(POSED_TRY(curve.Text())), static_cast<int>(out.joints.size())});
  }
  out.joints.push_back(std::move(joint));
  return {};
}

Result<Field> ReadField(const Yaml& yaml, const JointIndices& joints) {
  Field field;
  std::string_view label = yaml.key();
  if (const size_t colon = label.rfind(':'); colon != std::string_view::npos) {
    field.node = POSED_TRY(FindJoint(yaml, label.substr(0, colon), joints));
    label.remove_prefix(colon + 1);
  }
  const size_t dot = label.find('.');
  if (dot == std::string_view::npos) {
    return yaml.Refuse("{} must have the form [JOINT:]COMPONENT.NAME", Quoted(yaml.key()));
  }
  field.component = label.substr(0, dot);
  field.name = label.substr(dot + 1);

  if (yaml.is_map()) POSED_TRY(yaml.CheckKeys({"type", "initial"}));
  const std::string_view word = POSED_TRY((yaml.is_map() ? yaml["type"] : yaml).Text());
  const ValueType type = POSED_TRY(Within(yaml.place(), ParseValueType(word)));
  field.initial =
      yaml["initial"].present() ? POSED_TRY(ReadTyped(yaml["initial"], type)) : Value(type);
  return field;
}

Result<std::shared_ptr<const Skeleton>> ReadSkeleton(const Yaml& yaml) {
  const std::vector<Yaml> entries = POSED_TRY(yaml["joints"].Map());
  POSED_TRY(Within(yaml.place(), CheckCount(entries.size(), "joints", limits::kJoints)));
  JointIndices joints;
  for (const Yaml& entry : entries) joints.emplace(entry.key(), static_cast<int>(joints.size()));

  SkeletonDefinition definition{.name = std::string(yaml.key()), .joints = {}};
  for (const Yaml& entry : entries) POSED_TRY(AddJoint(entry, joints, definition));
  for (const Yaml& entry : POSED_TRY(yaml["fields"].Map())) {
    definition.fields.push_back(POSED_TRY(ReadField(entry, joints)));
  }
  return Within(yaml.place(), Skeleton::Create(std::move(definition)));
}

// With no keys yet. `label` is JOINT.CHANNEL, or a field's.
Result<Track> StartTrack(std::string_view label, const Skeleton& skeleton) {
  constexpr std::string_view kChannels[] = {"position", "rotation", "scale", "curves"};
  const Result<int> index = FindField(skeleton, label);
  if (index) {
    const Field& field = skeleton.fields()[*index];
    return MakeFieldTrack(TargetOf(skeleton, field.node), {field.component_id, field.name},
                          field.type());
  }
  const size_t dot = label.rfind('.');
  if (dot == std::string_view::npos) return Invalid("a track is JOINT.CHANNEL, or a field");
  const std::string_view word = label.substr(dot + 1);
  const Result<size_t> channel = ReadChoice(word == "translation" ? "position" : word, kChannels);
  const Result<int> joint = skeleton.Find(label.substr(0, dot));
  if (!joint) return Failure(channel ? joint.error() : index.error());
  Track track = MakeTrack(TargetOf(skeleton, *joint), static_cast<Channel>(POSED_TRY(channel)),
                          skeleton.curves_of(*joint).count);
  if (track.width == 0) return Invalid("its joint has no curves");
  return track;
}

Status AddKey(const Yaml& key, Track& track) {
  const double time = POSED_TRY(Within(key.place(), ReadNumber(key.key(), 0, kMaxSeconds)));
  if (!key.present()) return key.Mismatch("a value");
  if (const std::optional<ValueType> type = TypeOf(track)) {
    AppendKey(track, time, POSED_TRY(ReadTyped(key, *type)));
    return {};
  }
  track.times.push_back(time);
  track.values.resize(track.values.size() + track.width);
  if (track.width > 1 || key.is_list())
    return key.Numbers(std::span(track.values).last(track.width));
  track.values.back() = POSED_TRY(ReadTyped(key, ValueType::kFloat)).floats()[0];
  return {};
}

Result<Track> ReadTrack(const Yaml& yaml, const Skeleton& skeleton) {
  const std::string place = yaml.place() + ": track " + Quoted(yaml.key());
  Track track = POSED_TRY(Within(place, StartTrack(yaml.key(), skeleton)));
  for (const Yaml& key : POSED_TRY(yaml.Map())) {
    if (key.key() != "interpolation") POSED_TRY(AddKey(key, track));
  }
  track.interpolation = POSED_TRY(
      yaml["interpolation"].Choice<Interpolation>({{"step", Interpolation::kStep},
                                                   {"linear", Interpolation::kLinear},
                                                   {"normalized", Interpolation::kNormalized}},
                                                  Interpolation::kLinear));
  POSED_TRY(Within(place, Validate(track)));
  return track;
}

Result<ClipEvent> ReadEvent(const Yaml& yaml) {
  POSED_TRY(yaml.CheckKeys({"time", "end", "payload"}));
  const Handles none;
  v1::Payload payload;
  POSED_TRY(MessageReader(none).Read(yaml["payload"], payload));
  ClipEvent event{POSED_TRY(yaml["time"].Number()),
                  POSED_TRY(Within(yaml.place(), convert::Read(payload)))};
  if (yaml["end"].present()) event.end = POSED_TRY(yaml["end"].Number());
  return event;
}

Result<Clip> ReadClip(const Yaml& yaml, const Skeleton& skeleton) {
  POSED_TRY(yaml.CheckKeys({"duration", "frame_rate", "loop", "additive", "tracks", "events"}));
  Clip clip{.name = std::string(yaml.key()), .skeleton = skeleton.name()};
  for (const Yaml& track : POSED_TRY(yaml["tracks"].Map())) {
    clip.tracks.push_back(POSED_TRY(ReadTrack(track, skeleton)));
  }
  for (const Yaml& event : yaml["events"].OneOrMany())
    clip.events.push_back(POSED_TRY(ReadEvent(event)));
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);

  clip.duration = POSED_TRY(yaml["duration"].Number(LastTime(clip)));
  clip.frame_rate = POSED_TRY(yaml["frame_rate"].Number(GuessFrameRate(clip.tracks)));
  clip.additive = POSED_TRY(yaml["additive"].Flag(false));
  if (yaml["loop"].present()) {
    clip.loop = POSED_TRY(yaml["loop"].Choice<Loop>(
        {{"once", Loop::kOnce}, {"repeat", Loop::kRepeat}, {"ping_pong", Loop::kPingPong}}));
  }
  POSED_TRY(Within(yaml.place(), Validate(clip)));
  return clip;
}

}  // namespace

Result<SourceAsset> ReadInlineAsset(std::string_view file, const Yaml& yaml) {
  POSED_TRY(yaml.CheckKeys({"joints", "fields", "clips", "graph"}));
  SourceAsset asset{POSED_TRY(ReadSkeleton(yaml))};
  for (const Yaml& clip : POSED_TRY(yaml["clips"].Map())) {
    asset.clips.push_back(POSED_TRY(ReadClip(clip, *asset.skeleton)));
  }
  if (yaml["graph"].present()) asset.graph = POSED_TRY(ReadInlineGraph(file, yaml["graph"]));
  return asset;
}

}  // namespace posed::cli
