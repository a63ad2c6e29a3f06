// Edits of settings, tracks and events. Those of keys are in clip_edit_keys.cc.

#include "engine/asset/clip_edit.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/clip_edit_rules.h"
#include "engine/core/text.h"

namespace posed::edit {
namespace {

Status CheckPayload(const Payload& payload) {
  const auto* text = std::get_if<std::string>(&payload);
  return CheckCount(text != nullptr ? text->size() : 0, "bytes of text", limits::kPayloadBytes);
}

// `event`'s times have been through TimeIn.
Status CheckWindow(const ClipEvent& event) {
  if (!event.end || *event.end >= event.time || SameTime(*event.end, event.time)) return {};
  return Invalid("the window ends at {} s, before it starts at {} s", *event.end, event.time);
}

// Puts it after those at the same time, whose exact time it takes.
size_t Insert(std::vector<ClipEvent>& events, ClipEvent event) {
  const auto as_float = [](const ClipEvent& e) { return static_cast<float>(e.time); };
  const auto place = std::ranges::upper_bound(events, as_float(event), {}, as_float);
  if (place != events.begin() && SameTime(place[-1].time, event.time)) event.time = place[-1].time;
  if (event.end) event.end = std::max(*event.end, event.time);
  const auto inserted = events.insert(place, std::move(event));
  return inserted - events.begin();
}

// What a new track must target to reach `node`. A clip may have a name of its own for the node,
// from another skeleton or in its map, and a second name would displace the first.
Result<Target> TargetFor(const Clip& clip, const Skeleton& skeleton, int node) {
  const Routes routes = POSED_TRY(Routes::Of(skeleton, clip));
  for (const Track& track : clip.tracks) {
    if (routes.Reaches(track.target, node)) return track.target;
  }
  std::vector<Target> candidates = {TargetOf(skeleton, node)};
  for (const MapEntry& entry : clip.map) {
    if (skeleton.FindNode(entry.to) != node) continue;
    const std::optional<PathHash> hash = ParseHash(entry.from);
    candidates.push_back(hash ? Target{.hash = *hash} : Target{.path = entry.from});
  }
  for (const Target& target : candidates) {
    if (POSED_TRY(Routes::Of(skeleton, clip, &target)).Reaches(target, node)) return target;
  }
  return Invalid("the clip's map sends {} elsewhere, and nothing else to it",
                 Quoted(skeleton.node_path(node)));
}

}  // namespace

Status SetDuration(Clip& clip, double seconds) {
  if (!(seconds > 0)) return Invalid("the duration is {} s, and must be above 0", seconds);
  POSED_TRY(TimeIn(clip, seconds));
  const double last = LastTime(clip);
  if (last > seconds && !SameTime(last, seconds)) {
    return Invalid("{} at {} s would lie beyond a duration of {} s",
                   last == LastKeyTime(clip.tracks) ? "a key" : "an event", last, seconds);
  }
  clip.duration = std::max(seconds, last);
  return {};
}

Status SetFrameRate(Clip& clip, double rate) {
  if (!(rate >= 0 && rate <= limits::kFrameRate)) {
    return Invalid("the frame rate is {}, and must be 0 to {}", rate, limits::kFrameRate);
  }
  clip.frame_rate = rate;
  return {};
}

Status SetRootMotion(Clip& clip, const Skeleton& skeleton, RootMotionSource source) {
  POSED_TRY(Validate(Clip{.name = clip.name, .root_motion = source}));
  using Kind = RootMotionSource::Kind;
  const bool needs_joint = source.kind == Kind::kJoint || source.kind == Kind::kProjected;
  if (needs_joint == source.joint.empty()) {
    return Invalid("root motion names a joint if, and only if, its kind is joint or projected");
  }
  if (needs_joint) POSED_TRY(Within("root motion", skeleton.Find(source.joint)));
  clip.root_motion = std::move(source);
  return {};
}

Status SetMap(Clip& clip, const Skeleton& skeleton, std::vector<MapEntry> map) {
  POSED_TRY(CheckCount(map.size(), "entries in the map", limits::kTracks));
  for (const MapEntry& entry : map) {
    if (entry.from.empty()) return Invalid("an entry of the map names no target");
    const std::string place = "the map's entry for " + Quoted(entry.from);
    POSED_TRY(Within(place, skeleton.FindNode(entry.to)));
    if (entry.first_curve < 0 || entry.first_curve >= static_cast<int>(limits::kCurves)) {
      return Invalid("{}: no node has a curve {}", place, entry.first_curve);
    }
  }
  clip.map.swap(map);
  const Result<Routes> routes = Routes::Of(skeleton, clip);
  if (routes) return {};
  clip.map.swap(map);
  return Failure(routes.error());
}

void Clear(Clip& clip) {
  clip.tracks.clear();
  clip.events.clear();
}

Result<const Track*> TrackAt(const Clip& clip, size_t track) {
  POSED_TRY(CheckIndex("track", track, clip.tracks.size()));
  return &clip.tracks[track];
}

Result<size_t> AddTrack(Clip& clip, const Skeleton& skeleton, const PropertyName& name) {
  if (const auto found = POSED_TRY(FindTrack(clip, skeleton, name))) return *found;
  const Property property = POSED_TRY(FindProperty(skeleton, name));
  if (property.field != nullptr && !property.field->editable) {
    return Invalid("field {} of component {} is not editable", Quoted(property.field->name),
                   Quoted(property.field->component));
  }
  POSED_TRY(CheckCount(clip.tracks.size() + 1, "tracks", limits::kTracks));
  Track track = MakeTrack(skeleton, property);
  track.target = POSED_TRY(TargetFor(clip, skeleton, property.node));
  clip.tracks.push_back(std::move(track));
  return clip.tracks.size() - 1;
}

Status RemoveTrack(Clip& clip, size_t track) {
  POSED_TRY(TrackAt(clip, track));
  clip.tracks.erase(clip.tracks.begin() + static_cast<ptrdiff_t>(track));
  return {};
}

Result<size_t> AddEvent(Clip& clip, ClipEvent event) {
  POSED_TRY(CheckCount(clip.events.size() + 1, "events", limits::kEvents));
  POSED_TRY(CheckPayload(event.payload));
  event.time = POSED_TRY(TimeIn(clip, event.time));
  if (event.end) event.end = POSED_TRY(TimeIn(clip, *event.end));
  POSED_TRY(CheckWindow(event));
  const size_t index = Insert(clip.events, std::move(event));
  const ClipEvent& added = clip.events[index];
  clip.duration = std::max(clip.duration, added.end.value_or(added.time));
  return index;
}

Result<size_t> MoveEvent(Clip& clip, size_t event, double time, std::optional<double> end) {
  POSED_TRY(CheckIndex("event", event, clip.events.size()));
  const ClipEvent& old = clip.events[event];
  if (end && !old.end) return Invalid("event {} is a marker, and has no end", event);
  ClipEvent moved{POSED_TRY(TimeWithin(clip, time)), old.payload};
  const bool stays = SameTime(moved.time, old.time);
  if (stays) moved.time = old.time;
  if (old.end) {
    // Rounding in the length must not push a window off the end of the clip.
    const double kept = *old.end + (moved.time - old.time);
    const bool at_end = std::abs(kept - clip.duration) <= clip.duration * 0x1p-22;
    moved.end = POSED_TRY(Within(
        "the window's end",
        TimeWithin(clip, end.value_or(at_end ? clip.duration : std::max(kept, moved.time)))));
  }
  POSED_TRY(CheckWindow(moved));
  if (stays) {
    if (moved.end) clip.events[event].end = std::max(*moved.end, moved.time);
    return event;
  }
  POSED_TRY(RemoveEvent(clip, event));
  return Insert(clip.events, std::move(moved));
}

Status RemoveEvent(Clip& clip, size_t event) {
  POSED_TRY(CheckIndex("event", event, clip.events.size()));
  clip.events.erase(clip.events.begin() + static_cast<ptrdiff_t>(event));
  return {};
}

Status SetPayload(Clip& clip, size_t event, Payload payload) {
  POSED_TRY(CheckIndex("event", event, clip.events.size()));
  POSED_TRY(CheckPayload(payload));
  clip.events[event].payload = std::move(payload);
  return {};
}

}  // namespace posed::edit
