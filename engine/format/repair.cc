#include "engine/format/repair.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace posed::format {
namespace {

// How long a jump takes: too short to see, or to put a key off its frame.
constexpr double kJumpSeconds = 1e-6;

std::span<float> KeyNumbers(Track& track, size_t key) {
  return std::span(track.values).subspan(key * track.stride(), track.stride());
}

// Keys at one time mean a jump: the track arrives at the first and leaves from the last.
void SeparateRepeats(Track& track) {
  std::vector<double> times;
  std::vector<float> values;
  const auto keep = [&](size_t key, double seconds) {
    const std::span<const float> numbers = KeyNumbers(track, key);
    times.push_back(seconds);
    values.insert(values.end(), numbers.begin(), numbers.end());
  };
  for (size_t first = 0, last = 0; first < track.times.size(); first = ++last) {
    const double seconds = track.times[first];
    while (last + 1 < track.times.size() && track.times[last + 1] == seconds) ++last;
    const double room = seconds - (times.empty() ? 0 : times.back());
    if (seconds > 0 && track.interpolation != Interpolation::kStep &&
        !std::ranges::equal(KeyNumbers(track, first), KeyNumbers(track, last))) {
      keep(first, seconds - std::min(kJumpSeconds, room / 2));
    }
    keep(last, seconds);
  }
  track.times = std::move(times);
  track.values = std::move(values);
}

// The rate of change of a cubic track at time zero, which lies between `key` and the next.
float SlopeAtZero(Track& track, size_t key, int component) {
  const double seconds = track.times[key + 1] - track.times[key];
  const double t = -track.times[key] / seconds;
  const double rise = double{track.value(key + 1)[component]} - track.value(key)[component];
  const double leaving = KeyNumbers(track, key)[2 * track.width + component];
  const double arriving = KeyNumbers(track, key + 1)[component];
  return static_cast<float>(6 * t * (1 - t) * rise / seconds + (1 - t) * (1 - 3 * t) * leaving +
                            t * (3 * t - 2) * arriving);
}

// Drops what comes before time zero and leaves the rest of the curve as it is.
void StartAtZero(Track& track) {
  const auto key = std::ranges::upper_bound(track.times, 0.0) - track.times.begin() - 1;
  const std::span<float> numbers = KeyNumbers(track, key);
  const bool cubic = track.interpolation == Interpolation::kCubic;
  if (track.channel == Channel::kRotation && !cubic) {
    const Quat rotation = SampleRotation(track, 0);
    std::ranges::copy(std::array{rotation.x, rotation.y, rotation.z, rotation.w}, numbers.begin());
  } else if (key + 1 < std::ssize(track.times)) {
    for (int i = 0; i < track.width; ++i) {
      const float value = SampleComponent(track, 0, i);
      if (cubic) numbers[2 * track.width + i] = SlopeAtZero(track, key, i);
      numbers[(cubic ? track.width : 0) + i] = value;
    }
  }
  track.times.erase(track.times.begin(), track.times.begin() + key);
  track.values.erase(track.values.begin(), track.values.begin() + key * track.stride());
  track.times.front() = 0;
}

// Returns whether any was far from unit length.
bool NormalizeRotations(Track& track) {
  const bool cubic = track.interpolation == Interpolation::kCubic;
  bool any_far = false;
  for (size_t key = 0; key < track.times.size(); ++key) {
    const std::span<float> v = KeyNumbers(track, key).subspan(cubic ? 4 : 0, 4);
    const Quat rotation = QuatXyzw(v[0], v[1], v[2], v[3]);
    any_far = any_far || IsFarFromUnit(rotation);
    // A spline is normalized once sampled, and scaling its keys alone would bend it.
    const float square = glm::dot(rotation, rotation);
    if (cubic ? square > 1e-12F : std::abs(square - 1) <= 1e-6F) continue;
    const Quat unit = Normalize(rotation);
    std::ranges::copy(std::array{unit.x, unit.y, unit.z, unit.w}, v.begin());
  }
  return any_far;
}

}  // namespace

Status Repair(Track& track, std::string_view place, Warnings& warnings) {
  const std::vector<double>& times = track.times;
  if (const auto back = std::ranges::is_sorted_until(times); back != times.end()) {
    return Invalid("{}: key {} at {:g} s comes before the previous one, at {:g} s", place,
                   back - times.begin(), *back, *std::prev(back));
  }
  if (track.channel == Channel::kRotation && NormalizeRotations(track)) {
    warnings.Add(place, "some rotations are not of unit length; they are normalized");
  }
  if (const auto repeat = std::ranges::adjacent_find(times); repeat != times.end()) {
    warnings.Add(place, "several keys are at {:g} s; the track jumps from the first to the last",
                 *repeat);
    SeparateRepeats(track);
  }
  if (!times.empty() && times.front() < 0) {
    warnings.Add(place, "the first key is at {:g} s; what comes before 0 s is cut", times.front());
    StartAtZero(track);
  }
  return {};
}

bool IsFarFromUnit(Quat rotation) { return std::abs(glm::dot(rotation, rotation) - 1) > 0.04F; }

}  // namespace posed::format
