#include "engine/asset/clip.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/text.h"

namespace posed {
namespace {

bool KeysLieOnFrames(std::span<const Track> tracks, double rate) {
  return std::ranges::all_of(tracks, [rate](const Track& track) {
    return std::ranges::all_of(track.times, [rate](double seconds) {
      const double frame = seconds * rate;
      return std::abs(frame - std::round(frame)) <= 1e-3 + frame * 0x1p-22;
    });
  });
}

Status CheckContents(const Clip& clip) {
  if (clip.name.empty() || clip.name.size() > limits::kLabelBytes) {
    return Invalid("a clip's name must have 1 to {} bytes", limits::kLabelBytes);
  }
  POSED_TRY(CheckCount(clip.tracks.size(), "tracks", limits::kTracks));
  std::set<std::pair<std::string_view, Channel>> seen;
  for (const Track& track : clip.tracks) {
    POSED_TRY(Validate(track));
    if (!seen.emplace(track.target.path, track.channel).second) {
      return Invalid("two tracks animate the {}", Describe(track));
    }
  }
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

double GuessFrameRate(std::span<const Track> tracks) {
  for (const double rate : {30.0, 24.0, 25.0, 48.0, 50.0, 60.0, 90.0, 100.0, 120.0, 240.0,
                            24 / 1.001, 30 / 1.001, 60 / 1.001}) {
    if (KeysLieOnFrames(tracks, rate)) return rate;
  }
  // An odd rate shows in the track with the most keys, if they are evenly spaced.
  const Track& densest =
      *std::ranges::max_element(tracks, {}, [](const Track& t) { return t.times.size(); });
  const double rate = static_cast<double>(densest.times.size() - 1) /
                      std::max(densest.times.back() - densest.times.front(), 1e-9);
  return rate >= 1 && rate <= limits::kFrameRate && KeysLieOnFrames(tracks, rate) ? rate : 30;
}

size_t CountNumbers(const Clip& clip) {
  size_t count = 0;
  for (const Track& track : clip.tracks) count += track.times.size() + track.values.size();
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
  }
  return hasher.value();
}

}  // namespace posed
