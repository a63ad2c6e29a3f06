#include "engine/asset/track.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/asset/skeleton.h"
#include "engine/core/text.h"

namespace posed {
namespace {

// Keys rounded to floats are reached at the time they stand for. See FromSeconds.
constexpr double kKeySlack = 1 + 0x1p-23;

// A moment between `key` and the next. At a fraction of zero there may be no next.
struct Span {
  size_t key = 0;
  float fraction = 0;
};

Span Locate(const Track& track, double seconds) {
  const std::vector<double>& times = track.times;
  const bool stepped = track.interpolation == Interpolation::kStep;
  const auto next = std::ranges::upper_bound(times, stepped ? seconds * kKeySlack : seconds);
  if (next == times.begin()) return {};
  const auto key = static_cast<size_t>(next - times.begin()) - 1;
  if (next == times.end() || stepped) return {key};
  return {key, static_cast<float>((seconds - times[key]) / (*next - times[key]))};
}

float Interpolate(const Track& track, Span at, int component) {
  const float from = track.value(at.key)[component];
  if (at.fraction == 0) return from;
  const float to = track.value(at.key + 1)[component];
  if (track.interpolation != Interpolation::kCubic) return from + (to - from) * at.fraction;

  const size_t next_key = (at.key + 1) * track.stride();
  const double seconds = track.times[at.key + 1] - track.times[at.key];
  const double leaving = track.values[next_key - track.width + component] * seconds;
  const double arriving = track.values[next_key + component] * seconds;
  const double t = at.fraction;
  const double s = 1 - t;
  return static_cast<float>(s * s * ((1 + 2 * t) * from + t * leaving) +
                            t * t * ((1 + 2 * s) * to - s * arriving));
}

Quat RotationAt(const Track& track, size_t key) {
  const std::span<const float> v = track.value(key);
  return QuatXyzw(v[0], v[1], v[2], v[3]);
}

Status CheckKeys(const Track& track) {
  const int wanted = MakeTrack({}, track.channel, track.width).width;
  if (track.width != wanted || wanted < 1 || wanted > static_cast<int>(limits::kCurves)) {
    return Invalid("a value cannot have {} numbers", track.width);
  }
  if (track.values.size() != track.times.size() * track.stride()) {
    return Invalid("{} keys need {} numbers, not {}", track.times.size(),
                   track.times.size() * track.stride(), track.values.size());
  }
  for (size_t key = 0; key < track.times.size(); ++key) {
    const double time = track.times[key];
    if (!(time >= 0)) return Invalid("key {} is at {} s; times start at 0", key, time);
    if (time > limits::kClipSeconds) {
      return OverLimit("key {} at {} s is past the limit of {} s", key, time, limits::kClipSeconds);
    }
    if (key > 0 && time <= track.times[key - 1]) {
      return Invalid("key {} at {} s does not come after the one before, at {} s", key, time,
                     track.times[key - 1]);
    }
  }
  for (size_t i = 0; i < track.values.size(); ++i) {
    if (!(std::abs(track.values[i]) <= limits::kMagnitude)) {
      return Invalid("key {} holds {}; values must be numbers within {:g}", i / track.stride(),
                     track.values[i], limits::kMagnitude);
    }
  }
  return {};
}

}  // namespace

Target TargetOf(const Skeleton& skeleton, int joint) {
  return {skeleton.path(joint), skeleton.joints()[joint].name};
}

Track MakeTrack(Target target, Channel channel, int curves) {
  const int width = channel == Channel::kCurves ? curves : channel == Channel::kRotation ? 4 : 3;
  return {.target = std::move(target), .channel = channel, .width = width};
}

void AppendKey(Track& track, double seconds, Vec3 value) {
  track.times.push_back(seconds);
  track.values.insert(track.values.end(), {value.x, value.y, value.z});
}

void AppendKey(Track& track, double seconds, Quat value) {
  track.times.push_back(seconds);
  track.values.insert(track.values.end(), {value.x, value.y, value.z, value.w});
}

std::string Describe(const Track& track) {
  constexpr const char* kNames[] = {"translation", "rotation", "scale", "curves"};
  return fmt::format("{} of {}", kNames[static_cast<int>(track.channel)],
                     Quoted(track.target.path));
}

Status Validate(const Track& track) {
  const Status status = CheckKeys(track);
  return status ? status : Within(Describe(track), status);
}

float SampleComponent(const Track& track, double seconds, int component) {
  return Interpolate(track, Locate(track, seconds), component);
}

Vec3 SampleVector(const Track& track, double seconds) {
  const Span at = Locate(track, seconds);
  return {Interpolate(track, at, 0), Interpolate(track, at, 1), Interpolate(track, at, 2)};
}

Quat SampleRotation(const Track& track, double seconds) {
  const Span at = Locate(track, seconds);
  if (at.fraction == 0 || track.interpolation == Interpolation::kCubic) {
    return Normalize(QuatXyzw(Interpolate(track, at, 0), Interpolate(track, at, 1),
                              Interpolate(track, at, 2), Interpolate(track, at, 3)));
  }
  const Quat from = RotationAt(track, at.key);
  const Quat to = RotationAt(track, at.key + 1);
  return track.interpolation == Interpolation::kNormalized
             ? Nlerp(from, to, at.fraction)
             : Slerp(Normalize(from), Normalize(to), at.fraction);
}

}  // namespace posed
