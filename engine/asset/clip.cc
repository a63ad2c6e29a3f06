#include "engine/asset/clip.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "engine/asset/knots.h"
#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/overloaded.h"
#include "engine/core/text.h"

namespace posed {
namespace {

// A few may lie off them: writers add keys to keep a curve's shape, and editors leave strays.
bool LieOnFrames(std::span<const double> times, double rate) {
  const auto off = std::ranges::count_if(times, [rate](double seconds) {
    const double frame = seconds * rate;
    return !(std::abs(frame - std::round(frame)) <= 1e-3 + frame * 0x1p-22);
  });
  return off * 10 < std::ssize(times);
}

Status CheckEvent(const Clip& clip, size_t index) {
  const ClipEvent& event = clip.events[index];
  for (const double time : {event.time, event.end.value_or(event.time)}) {
    if (!(time >= 0 && time <= clip.duration)) {
      return Invalid("{} s lies outside the clip, which lasts {} s", time, clip.duration);
    }
  }
  if (event.end && *event.end < event.time) {
    return Invalid("the window ends at {} s, before it starts at {} s", *event.end, event.time);
  }
  if (index > 0 && event.time < clip.events[index - 1].time) {
    return Invalid("at {} s, it is out of order", event.time);
  }
  const auto* text = std::get_if<std::string>(&event.payload);
  return CheckCount(text != nullptr ? text->size() : 0, "bytes of text", limits::kPayloadBytes);
}

Status CheckUse(const Clip& clip) {
  const RootMotionSource& root = clip.root_motion;
  if (!(root.smoothing >= 0 && root.smoothing <= 60)) {
    return Invalid("the smoothing of root motion is {} s, and must be 0 to 60", root.smoothing);
  }
  if (root.forward && !(IsFinite(*root.forward) && glm::length(*root.forward) > 1e-3F)) {
    return Invalid("the forward axis of root motion has no direction");
  }
  return CheckCount(clip.map.size(), "entries in the map", limits::kTracks);
}

Status CheckContents(const Clip& clip) {
  if (clip.name.empty() || clip.name.size() > limits::kLabelBytes) {
    return Invalid("a clip's name must have 1 to {} bytes", limits::kLabelBytes);
  }
  POSED_TRY(CheckCount(clip.tracks.size(), "tracks", limits::kTracks));
  std::set<std::tuple<std::string, Channel, FieldKey>> seen;
  for (const Track& track : clip.tracks) {
    POSED_TRY(Validate(track));
    if (!seen.emplace(ToString(track.target), track.channel, track.field).second) {
      return Invalid("two tracks animate the {}", Describe(track));
    }
  }
  POSED_TRY(CheckCount(clip.events.size(), "events", limits::kEvents));
  for (size_t i = 0; i < clip.events.size(); ++i) {
    POSED_TRY(Within(fmt::format("event {}", i), CheckEvent(clip, i)));
  }
  POSED_TRY(CheckUse(clip));
  if (!(clip.duration >= 0 && clip.duration <= limits::kClipSeconds)) {
    return Invalid("the duration is {} s, and must be 0 to {} s", clip.duration,
                   limits::kClipSeconds);
  }
  if (!(clip.frame_rate >= 0 && clip.frame_rate <= limits::kFrameRate)) {
    return Invalid("the frame rate is {}, and must be 0 to {}", clip.frame_rate,
                   limits::kFrameRate);
  }
  if (const double last = LastKeyTime(clip.tracks); last > clip.duration) {
    return Invalid("a key at {} s lies beyond the duration of {} s", last, clip.duration);
  }
  return {};
}

}  // namespace

double LastKeyTime(std::span<const Track> tracks) {
  double last = 0;
  for (const Track& track : tracks) {
    if (!track.times.empty()) last = std::max(last, track.times.back());
  }
  return last;
}

double LastTime(const Clip& clip) {
  double last = LastKeyTime(clip.tracks);
  for (const ClipEvent& event : clip.events) last = std::max(last, event.end.value_or(event.time));
  return last;
}

double GuessFrameRate(std::span<const Track> tracks) {
  std::vector<const Track*> all;
  for (const Track& track : tracks) all.push_back(&track);
  const std::vector<double> times = KeyTimes(all, LastKeyTime(tracks));
  for (const double rate : {30.0, 24.0, 25.0, 48.0, 50.0, 60.0, 90.0, 100.0, 120.0, 240.0,
                            24 / 1.001, 30 / 1.001, 60 / 1.001}) {
    if (LieOnFrames(times, rate)) return rate;
  }
  // An odd rate shows in the track with the most keys, if they are evenly spaced.
  const Track& densest =
      *std::ranges::max_element(tracks, {}, [](const Track& t) { return t.times.size(); });
  const double rate = static_cast<double>(densest.times.size() - 1) /
                      std::max(densest.times.back() - densest.times.front(), 1e-9);
  return rate >= 1 && rate <= limits::kFrameRate && LieOnFrames(times, rate) ? rate : 30;
}

size_t CountNumbers(const Clip& clip) {
  size_t count = 0;
  for (const Track& track : clip.tracks) {
    // A value that is not made of floats takes the room of about eight.
    count += track.times.size() + track.values.size() + 8 * track.others.size();
  }
  return count;
}

Status Validate(const Clip& clip) {
  return Within("clip " + Quoted(clip.name), CheckContents(clip));
}

uint64_t ContentHash(const Clip& clip) {
  Hasher hasher;
  hasher.AddText(clip.name).AddText(clip.skeleton).Add(clip.duration).Add(clip.frame_rate);
  for (const Track& track : clip.tracks) {
    hasher.AddText(track.target.path).AddText(track.target.name).Add(track.channel);
    hasher.Add(track.interpolation).AddAll(track.times).AddAll(track.values);
    hasher.Add(track.target.hash).Add(track.field.component).AddText(track.field.name);
    hasher.Add(track.field_type);
    for (const Value& value : track.others) value.Hash(hasher);
  }
  for (const ClipEvent& event : clip.events) {
    hasher.Add(event.time).Add(event.end.value_or(-1)).Add(event.payload.index());
    std::visit(Overloaded{[&](int32_t number) { hasher.Add(number); },
                          [&](const std::string& text) { hasher.AddText(text); }},
               event.payload);
  }
  const RootMotionSource& root = clip.root_motion;
  hasher.Add(clip.additive).Add(clip.loop ? static_cast<int>(*clip.loop) : -1);
  hasher.Add(root.kind).AddText(root.joint).Add(root.smoothing).Add(root.forward.value_or(Vec3(0)));
  for (const MapEntry& entry : clip.map) {
    hasher.AddText(entry.from).AddText(entry.to).Add(entry.first_curve);
  }
  return hasher.value();
}

}  // namespace posed
