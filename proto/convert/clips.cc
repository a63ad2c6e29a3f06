#include "proto/convert/clips.h"

#include <algorithm>
#include <climits>
#include <map>

#include "engine/core/text.h"
#include "proto/convert/assets.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"

namespace posed::convert {
namespace {

constexpr size_t kMaxEdits = 10'000;

// assets.cc holds the same for channels and interpolations.
static_assert(static_cast<int>(RootMotionSource::Kind::kProjected) ==
              v1::ROOT_MOTION_KIND_PROJECTED);

std::vector<float> ToVector(const google::protobuf::RepeatedField<float>& in) {
  return {in.begin(), in.end()};
}

Result<edit::Key> ReadKey(const v1::Key& in) {
  edit::Key key{in.time(), ToVector(in.value().curves_value().values()), ToVector(in.in_tangent()),
                ToVector(in.out_tangent())};
  if (!in.value().has_curves_value()) key.value = POSED_TRY(Read(in.value()));
  return key;
}

Result<Interpolation> ReadInterpolation(v1::Interpolation in) {
  if (!v1::Interpolation_IsValid(in)) return Invalid("the interpolation is unknown");
  if (in == v1::INTERPOLATION_UNSPECIFIED) return Interpolation::kLinear;
  return static_cast<Interpolation>(in - 1);
}

Result<RootMotionSource> ReadSource(const v1::RootMotionSource& in) {
  if (!v1::RootMotionKind_IsValid(in.kind())) return Invalid("the kind of root motion is unknown");
  RootMotionSource source{static_cast<RootMotionSource::Kind>(in.kind()), in.joint()};
  if (in.has_smoothing()) source.smoothing = in.smoothing();
  if (in.has_forward()) source.forward = Read(in.forward());
  return source;
}

std::vector<MapEntry> ReadMap(const v1::TargetMap& in) {
  std::vector<MapEntry> map;
  for (const v1::TargetMap::Entry& entry : in.entries()) {
    const auto first_curve = static_cast<int>(std::min<uint32_t>(entry.first_curve(), INT_MAX));
    map.push_back({entry.target(), entry.node(), first_curve});
  }
  return map;
}

// Turns each message into its edit.
class Editor {
 public:
  using Index = std::optional<size_t>;

  Editor(Clip& clip, const Skeleton& skeleton) : clip_(clip), skeleton_(skeleton) {}

  Result<Index> Make(const v1::ClipEdit& in) {
    using Edit = v1::ClipEdit;
    switch (in.edit_case()) {
      case Edit::kSetDuration:
        return Done(edit::SetDuration(clip_, in.set_duration()));
      case Edit::kSetFrameRate:
        return Done(edit::SetFrameRate(clip_, in.set_frame_rate()));
      case Edit::kSetLoop:
        clip_.loop = POSED_TRY(Read(in.set_loop()));
        return Index();
      case Edit::kSetAdditive:
        clip_.additive = in.set_additive();
        return Index();
      case Edit::kSetRootMotion:
        return Done(
            edit::SetRootMotion(clip_, skeleton_, POSED_TRY(ReadSource(in.set_root_motion()))));
      case Edit::kSetMap:
        return Rearranged(edit::SetMap(clip_, skeleton_, ReadMap(in.set_map())));
      case Edit::kAddTrack:
        return Done(edit::AddTrack(clip_, skeleton_, POSED_TRY(Read(in.add_track()))));
      case Edit::kRemoveTrack:
        return Rearranged(edit::RemoveTrack(clip_, POSED_TRY(Find(in.remove_track()))));
      case Edit::kSetInterpolation:
        return Make(in.set_interpolation());
      case Edit::kSetKey:
        return Make(in.set_key());
      case Edit::kMoveKey:
        return Make(in.move_key());
      case Edit::kRemoveKey:
        return Make(in.remove_key());
      case Edit::kAddEvent:
        return Done(edit::AddEvent(clip_, POSED_TRY(Read(in.add_event()))));
      case Edit::kMoveEvent:
        return Make(in.move_event());
      case Edit::kRemoveEvent:
        return Done(edit::RemoveEvent(clip_, in.remove_event()));
      case Edit::kSetPayload:
        return Done(edit::SetPayload(clip_, in.set_payload().event(),
                                     POSED_TRY(Read(in.set_payload().payload()))));
      case Edit::kClear:
        edit::Clear(clip_);
        return Rearranged({});
      case Edit::EDIT_NOT_SET:
        break;
    }
    return Invalid("it is empty, or of a kind that this daemon does not know");
  }

 private:
  static Result<Index> Done(Status status) {
    POSED_TRY(std::move(status));
    return Index();
  }
  static Result<Index> Done(Result<size_t> index) { return POSED_TRY(std::move(index)); }

  // For the edits after which a name may mean another index.
  Result<Index> Rearranged(Status status) {
    found_.clear();
    return Done(std::move(status));
  }

  Result<Index> Make(const v1::ClipEdit::SetInterpolation& in) {
    const size_t track = POSED_TRY(Find(in.track()));
    return Done(
        edit::SetInterpolation(clip_, track, POSED_TRY(ReadInterpolation(in.interpolation()))));
  }

  Result<Index> Make(const v1::ClipEdit::SetKey& in) {
    const size_t track = POSED_TRY(Find(in.track()));
    return Done(edit::SetKey(clip_, track, POSED_TRY(ReadKey(in.key()))));
  }

  Result<Index> Make(const v1::ClipEdit::MoveKey& in) {
    const size_t track = POSED_TRY(Find(in.track()));
    return Done(edit::MoveKey(clip_, track, POSED_TRY(Find(track, in.key())), in.to_time()));
  }

  Result<Index> Make(const v1::ClipEdit::RemoveKey& in) {
    const size_t track = POSED_TRY(Find(in.track()));
    return Done(edit::RemoveKey(clip_, track, POSED_TRY(Find(track, in.key()))));
  }

  Result<Index> Make(const v1::ClipEdit::MoveEvent& in) {
    return Done(edit::MoveEvent(clip_, in.event(), in.to_time(), If(in.has_end(), in.end())));
  }

  Result<size_t> Find(const v1::TrackRef& in) {
    const std::string name = in.SerializeAsString();
    if (const auto found = found_.find(name); found != found_.end()) return found->second;
    const size_t track = POSED_TRY(Read(in, clip_, skeleton_));
    return found_[name] = track;
  }

  Result<size_t> Find(size_t track, const v1::KeyRef& in) const {
    if (in.has_index()) return in.index();
    if (in.has_time()) return edit::FindKey(clip_.tracks[track], in.time());
    return Invalid("the key is missing: give an index or a time");
  }

  Clip& clip_;
  const Skeleton& skeleton_;
  // Finding a track by name matches the whole clip, and a list may name one for every key.
  std::map<std::string, size_t> found_;
};

}  // namespace

Result<PropertyName> Read(const v1::Property& in) {
  const bool names_field = !in.component().empty() || !in.field().empty();
  if (!v1::Channel_IsValid(in.channel()) ||
      names_field == (in.channel() != v1::CHANNEL_UNSPECIFIED)) {
    return Invalid("a property is either a channel, or a component and a field");
  }
  const Channel channel = names_field ? Channel::kField : static_cast<Channel>(in.channel() - 1);
  return PropertyName{in.node(), channel, in.component(), in.field()};
}

Result<size_t> Read(const v1::TrackRef& in, const Clip& clip, const Skeleton& skeleton) {
  if (in.has_index()) {
    POSED_TRY(edit::TrackAt(clip, in.index()));
    return in.index();
  }
  if (!in.has_property()) return Invalid("the track is missing: give an index or a property");
  const PropertyName name = POSED_TRY(Read(in.property()));
  if (const auto track = POSED_TRY(FindTrack(clip, skeleton, name))) return *track;
  return NotFound("there is no track for the {}",
                  Describe(MakeTrack(skeleton, POSED_TRY(FindProperty(skeleton, name)))));
}

Result<std::vector<v1::EditResult>> Edit(
    Clip& clip, const Skeleton& skeleton,
    const google::protobuf::RepeatedPtrField<v1::ClipEdit>& edits) {
  POSED_TRY(CheckCount(edits.size(), "edits", kMaxEdits));
  Editor editor(clip, skeleton);
  std::vector<v1::EditResult> results(edits.size());
  for (int i = 0; i < edits.size(); ++i) {
    const auto* kind = v1::ClipEdit::descriptor()->FindFieldByNumber(edits[i].edit_case());
    const std::string place = fmt::format("clip {}: edit {} ({})", Quoted(clip.name), i,
                                          kind != nullptr ? kind->name() : "none");
    if (const Editor::Index index = POSED_TRY(Within(place, editor.Make(edits[i])))) {
      results[i].set_index(static_cast<uint32_t>(*index));
    }
  }
  return results;
}

void Write(const PropertyValue& in, v1::Value& out) {
  if (const auto* value = std::get_if<Value>(&in)) return Write(*value, out);
  const auto& curves = std::get<CurveValues>(in);
  out.mutable_curves_value()->mutable_values()->Assign(curves.begin(), curves.end());
}

void Write(const edit::Key& in, v1::Key& out) {
  out.set_time(in.time);
  Write(in.value, *out.mutable_value());
  out.mutable_in_tangent()->Assign(in.in_tangent.begin(), in.in_tangent.end());
  out.mutable_out_tangent()->Assign(in.out_tangent.begin(), in.out_tangent.end());
}

void Write(const RootMotionSource& in, v1::RootMotionSource& out) {
  out.set_kind(static_cast<v1::RootMotionKind>(in.kind));
  out.set_joint(ToUtf8(in.joint));
  out.set_smoothing(in.smoothing);
  if (in.forward) Write(DVec3(*in.forward), *out.mutable_forward());
}

void Write(const std::vector<MapEntry>& in, v1::TargetMap& out) {
  for (const MapEntry& entry : in) {
    v1::TargetMap::Entry& message = *out.add_entries();
    message.set_target(ToUtf8(entry.from));
    message.set_node(ToUtf8(entry.to));
    message.set_first_curve(entry.first_curve);
  }
}

void Write(const Animation& in, size_t track, const Routes& routes, v1::TrackInfo& out) {
  const Track& source = in.source().tracks[track];
  out.set_index(static_cast<uint32_t>(track));
  out.set_path_hash(static_cast<uint64_t>(source.target.hash));
  out.set_type(TypeOfKeys(source));
  out.set_width(source.width);
  out.set_interpolation(static_cast<v1::Interpolation>(static_cast<int>(source.interpolation) + 1));
  out.set_key_count(static_cast<uint32_t>(source.times.size()));

  v1::Property& property = *out.mutable_property();
  property.set_node(ToUtf8(ToString(source.target)));
  if (source.channel != Channel::kField) {
    property.set_channel(static_cast<v1::Channel>(static_cast<int>(source.channel) + 1));
  } else {
    const Field* field = routes.FieldOf(source);
    property.set_component(field != nullptr ? ToUtf8(field->component)
                                            : std::to_string(source.field.component));
    property.set_field(ToUtf8(source.field.name));
    if (field != nullptr) out.set_type(ToProto(field->type()));
  }

  const Skeleton& skeleton = *in.binding().destinations().front().skeleton;
  for (const int node : routes.NodesOf(source.target)) {
    out.add_bound_to(ToUtf8(skeleton.node_path(node)));
  }
  const auto dropped =
      std::ranges::lower_bound(in.unbound(), static_cast<int>(track), {}, &Binding::Dropped::track);
  if (dropped != in.unbound().end() && std::cmp_equal(dropped->track, track)) {
    out.set_unbound_reason(Printable(dropped->reason));
  }
}

v1::ValueType TypeOfKeys(const Track& track) {
  const std::optional<ValueType> type = TypeOf(track);
  return type ? ToProto(*type) : v1::VALUE_TYPE_UNSPECIFIED;
}

}  // namespace posed::convert
