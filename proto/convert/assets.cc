#include "proto/convert/assets.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "proto/convert/graphs.h"
#include "proto/convert/shapes.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"

namespace posed::convert {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

// The engine's enums run in the same order as these, which start with UNSPECIFIED.
static_assert(static_cast<int>(Channel::kCurves) + 1 == v1::CHANNEL_CURVES);
static_assert(static_cast<int>(Interpolation::kCubic) + 1 == v1::INTERPOLATION_CUBIC);

int Index(uint32_t index) { return static_cast<int>(std::min<uint32_t>(index, INT_MAX)); }

Result<std::vector<Affine>> ReadMatrices(const Floats& in, int count) {
  if (in.size() != 12 * static_cast<int64_t>(count)) {
    return Invalid("its inverse binds need {} numbers, not {}", 12.0 * count, in.size());
  }
  const auto column = [&](int at) { return Vec3(in[at], in[at + 1], in[at + 2]); };
  std::vector<Affine> matrices;
  for (int at = 0; at < in.size(); at += 12) {
    matrices.push_back({column(at), column(at + 3), column(at + 6), column(at + 9)});
  }
  return matrices;
}

void Append(const Affine& matrix, Floats& out) {
  for (const Vec3 column : {matrix.x, matrix.y, matrix.z, matrix.origin}) {
    for (int i = 0; i < 3; ++i) out.Add(column[i]);
  }
}

Result<Joint> ReadJoint(const v1::Joint& in) {
  Joint joint{.name = in.name(),
              .parent = in.has_parent() ? Index(in.parent()) : kNoJoint,
              .rest = Read(in.rest()),
              .node = If(in.has_gltf_node(), Index(in.gltf_node()))};
  if (joint.rest.rotation == QuatXyzw(0, 0, 0, 0)) return Invalid("its rotation is all zeros");
  if (!in.inverse_bind().empty())
    joint.inverse_bind = POSED_TRY(ReadMatrices(in.inverse_bind(), 1))[0];
  return joint;
}

Result<Track> ReadTrack(const v1::JointTrack& in, const Skeleton& skeleton, double frame_rate) {
  const int joint = POSED_TRY(skeleton.Find(in.joint()));
  if (!v1::Channel_IsValid(in.channel()) || in.channel() == v1::CHANNEL_UNSPECIFIED) {
    return Invalid("it names no channel");
  }
  if (!v1::Interpolation_IsValid(in.interpolation()))
    return Invalid("its interpolation is unknown");
  Track track = MakeTrack(TargetOf(skeleton, joint), static_cast<Channel>(in.channel() - 1),
                          skeleton.curves_of(joint).count);
  if (track.width == 0) return Invalid("joint {} has no curves", Quoted(in.joint()));
  if (in.interpolation() != v1::INTERPOLATION_UNSPECIFIED) {
    track.interpolation = static_cast<Interpolation>(in.interpolation() - 1);
  }
  track.values.assign(in.values().begin(), in.values().end());
  track.times.assign(in.times().begin(), in.times().end());
  if (!track.times.empty()) return track;

  if (track.values.size() % track.stride() != 0) {
    return Invalid("{} numbers are no whole number of keys of {}", track.values.size(),
                   track.stride());
  }
  // Frames at a rate of zero never get past the first.
  if (frame_rate == 0 && !track.values.empty()) track.values.resize(track.stride());
  for (size_t key = 0; key < track.values.size() / track.stride(); ++key) {
    track.times.push_back(key == 0 ? 0 : static_cast<double>(key) / frame_rate);
  }
  return track;
}

}  // namespace

Result<std::shared_ptr<const Skeleton>> Read(const v1::Skeleton& in) {
  SkeletonDefinition definition{.name = in.name(), .joints = {}};
  POSED_TRY(CheckCount(in.joints().size(), "joints", limits::kJoints));
  POSED_TRY(CheckCount(in.curves().size(), "curves", limits::kCurves));
  for (int i = 0; i < in.joints_size(); ++i) {
    const std::string place = fmt::format("joint {} {}", i, Quoted(in.joints(i).name()));
    definition.joints.push_back(POSED_TRY(Within(place, ReadJoint(in.joints(i)))));
  }
  for (const v1::Curve& curve : in.curves()) {
    definition.curves.push_back({curve.name(), Index(curve.joint()), curve.rest()});
  }
  for (const v1::Skin& given : in.skins()) {
    Skin& skin = definition.skins.emplace_back(Skin{given.name(), {}, {}});
    for (const uint32_t joint : given.joints()) skin.joints.push_back(Index(joint));
    skin.inverse_binds = POSED_TRY(Within(
        "skin " + Quoted(skin.name), ReadMatrices(given.inverse_binds(), given.joints_size())));
  }
  POSED_TRY(CheckCount(in.fields().size(), "fields", limits::kFields));
  for (const v1::Field& field : in.fields()) {
    Value initial = POSED_TRY(Within("field " + Quoted(field.name()), Read(field.initial())));
    definition.fields.push_back({
        .node = field.has_joint() ? Index(field.joint()) : kActorNode,
        .component = field.component(),
        .name = field.name(),
        .initial = std::move(initial),
        .component_id = field.component_id(),
        .editable = !field.read_only(),
        .stepped = field.stepped(),
    });
  }
  return Skeleton::Create(std::move(definition));
}

Result<Clip> Read(const v1::PutClipRequest& in, const Skeleton& skeleton) {
  POSED_TRY(CheckCount(in.tracks().size(), "tracks", limits::kTracks));
  Clip clip{.name = in.clip(), .skeleton = skeleton.name()};
  if (in.has_frame_rate()) clip.frame_rate = in.frame_rate();
  POSED_TRY(Validate(clip));
  for (int i = 0; i < in.tracks_size(); ++i) {
    const std::string place = fmt::format("clip {}: track {}", Quoted(clip.name), i);
    clip.tracks.push_back(
        POSED_TRY(Within(place, ReadTrack(in.tracks(i), skeleton, clip.frame_rate))));
    POSED_TRY(Within(place, Validate(clip.tracks.back())));
  }
  POSED_TRY(CheckCount(in.events().size(), "events", limits::kEvents));
  for (int i = 0; i < in.events_size(); ++i) {
    const std::string place = fmt::format("clip {}: event {}", Quoted(clip.name), i);
    clip.events.push_back(POSED_TRY(Within(place, Read(in.events(i)))));
  }
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
  clip.additive = in.additive();
  clip.loop = POSED_TRY(Read(in.loop()));
  if (!in.has_frame_rate()) clip.frame_rate = GuessFrameRate(clip.tracks);
  clip.duration = in.has_duration() ? in.duration() : LastTime(clip);
  return clip;
}

Result<ClipEvent> Read(const v1::ClipEvent& in) {
  if (std::isnan(in.time())) return Invalid("its time is not a number");
  return ClipEvent{in.time(), POSED_TRY(Read(in.payload())), If(in.has_end(), in.end())};
}

Result<uint64_t> ReadVersion(const std::string& text) {
  uint64_t version = 0;
  const char* end = text.data() + text.size();
  if (text.size() == 16 && std::from_chars(text.data(), end, version, 16).ptr == end)
    return version;
  return Invalid("{} is no version: one has 16 hexadecimal digits", Quoted(text));
}

void WriteVersion(uint64_t version, std::string& out) {
  out.resize(16);
  for (size_t i = out.size(); i-- > 0; version >>= 4) out[i] = "0123456789abcdef"[version & 15];
}

void Write(const Skeleton& in, v1::Skeleton& out) {
  out.set_name(in.name());
  for (int i = 0; i < in.joint_count(); ++i) {
    const Joint& joint = in.joints()[i];
    v1::Joint& message = *out.add_joints();
    message.set_name(joint.name);
    message.set_path(in.path(i));
    message.set_path_hash(static_cast<uint64_t>(in.path_hash(i)));
    if (joint.parent != kNoJoint) message.set_parent(joint.parent);
    if (joint.node) message.set_gltf_node(*joint.node);
    Write(joint.rest, *message.mutable_rest());
    Append(in.inverse_binds()[i], *message.mutable_inverse_bind());
  }
  for (const Curve& curve : in.curves()) {
    v1::Curve& message = *out.add_curves();
    message.set_name(curve.name);
    message.set_joint(curve.joint);
    message.set_rest(curve.rest);
  }
  for (const Field& field : in.fields()) {
    v1::Field& message = *out.add_fields();
    if (field.node != kActorNode) message.set_joint(field.node);
    message.set_component(field.component);
    message.set_name(field.name);
    Write(field.initial, *message.mutable_initial());
    message.set_component_id(field.component_id);
    message.set_read_only(!field.editable);
    message.set_stepped(field.stepped);
  }
  for (const Skin& skin : in.skins()) {
    v1::Skin& message = *out.add_skins();
    message.set_name(skin.name);
    message.mutable_joints()->Add(skin.joints.begin(), skin.joints.end());
    for (const Affine& bind : skin.inverse_binds) Append(bind, *message.mutable_inverse_binds());
  }
}

void Write(const Clip& in, v1::PutClipRequest& out) {
  out.set_clip(in.name);
  out.set_duration(in.duration);
  out.set_frame_rate(in.frame_rate);
  out.set_additive(in.additive);
  if (in.loop) out.set_loop(ToProto(*in.loop));
  for (const ClipEvent& event : in.events) Write(event, *out.add_events());
  for (const Track& track : in.tracks) {
    if (track.channel == Channel::kField) continue;
    v1::JointTrack& message = *out.add_tracks();
    message.set_joint(track.target.path);
    message.set_channel(static_cast<v1::Channel>(static_cast<int>(track.channel) + 1));
    message.set_interpolation(
        static_cast<v1::Interpolation>(static_cast<int>(track.interpolation) + 1));
    message.mutable_times()->Add(track.times.begin(), track.times.end());
    message.mutable_values()->Add(track.values.begin(), track.values.end());
  }
}

void Write(const ClipEvent& in, v1::ClipEvent& out) {
  out.set_time(in.time);
  Write(in.payload, *out.mutable_payload());
  if (in.end) out.set_end(*in.end);
}

void UnboundWriter::Write(std::span<const Binding::Dropped> in,
                          google::protobuf::RepeatedPtrField<v1::UnboundTrack>& out) {
  constexpr size_t kMaxBytes = 1'000'000;
  for (const Binding::Dropped& dropped : in) {
    if (bytes_ > kMaxBytes && !out.empty()) return;
    v1::UnboundTrack& message = *out.Add();
    message.set_track(dropped.track);
    if (bytes_ <= kMaxBytes) message.set_reason(dropped.reason);
    bytes_ += message.ByteSizeLong();
  }
}

namespace {

void WriteClipInfo(const Animation& in, UnboundWriter& unbound, v1::ClipInfo& out) {
  const Clip& clip = in.source();
  out.set_name(clip.name);
  out.set_skeleton(clip.skeleton);
  out.set_duration(clip.duration);
  out.set_frame_rate(clip.frame_rate);
  out.set_frame_count(in.timeline().frame_count());
  out.set_track_count(static_cast<uint32_t>(clip.tracks.size()));
  out.set_has_curves(in.has_curves());
  out.set_baked_bytes(in.baked_bytes());
  out.set_baking_error(std::max(in.baked().error, in.in_place().error));
  out.set_additive(in.additive());
  out.set_has_root_motion(in.has_root_motion());
  out.set_event_count(static_cast<uint32_t>(clip.events.size()));
  if (clip.loop) out.set_loop(ToProto(*clip.loop));
  unbound.Write(in.unbound(), *out.mutable_unbound_tracks());
}

}  // namespace

void Write(const Animation& in, v1::ClipInfo& out) {
  UnboundWriter unbound;
  WriteClipInfo(in, unbound, out);
}

void Write(const Character& in, v1::AssetInfo& out) {
  out.set_name(in.name());
  WriteVersion(in.version(), *out.mutable_version());
  out.set_joint_count(in.skeleton().joint_count());
  out.set_clip_count(static_cast<uint32_t>(in.animations().size()));
  out.set_baked_bytes(in.baked_bytes());
}

void Write(const Character& in, v1::GetAssetResponse& out) {
  Write(in, *out.mutable_asset());
  Write(in.skeleton(), *out.mutable_skeleton());
  UnboundWriter unbound;
  for (const auto& [name, animation] : in.animations()) {
    WriteClipInfo(*animation, unbound, *out.add_clips());
  }
  for (const std::string& warning : in.warnings()) out.add_warnings(Printable(warning));
  if (in.graph().hash != 0) Write(in, *out.mutable_graph());
  for (const Hitbox& hitbox : in.hitboxes().all) Write(hitbox, hitbox.shape, *out.add_hitboxes());
  out.set_hitboxes_fitted(in.hitboxes().fitted);
}

}  // namespace posed::convert
