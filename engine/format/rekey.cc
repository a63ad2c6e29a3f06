#include "engine/format/rekey.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

namespace posed::format {
namespace {

constexpr int kMaxHalvings = 10;

Value FromRotation(Quat q) {
  return Value::Floats(ValueType::kQuat, std::array{q.x, q.y, q.z, q.w});
}

Quat ToRotation(const Value& value) {
  const std::span<const float> v = value.floats();
  return QuatXyzw(v[0], v[1], v[2], v[3]);
}

Value ValueAt(const Track& track, double seconds) {
  return TypeOf(track) == ValueType::kQuat ? FromRotation(SampleRotation(track, seconds))
                                           : *SampleValue(track, seconds);
}

bool Close(const Value& a, const Value& b) {
  const bool opposed = a.type() == ValueType::kQuat && glm::dot(ToRotation(a), ToRotation(b)) < 0;
  return std::ranges::equal(a.floats(), b.floats(), [opposed](float x, float y) {
    return std::abs(x - (opposed ? -y : y)) <= kRekeyTolerance + 1e-6F * std::abs(x);
  });
}

// Takes `made` from its last key to `seconds`, halving the way until it stays close to `source`.
void Follow(const Track& source, double seconds, int halvings, Track& made) {
  const double start = made.times.back();
  const Value from = KeyValue(made, made.times.size() - 1);
  const Value to = ValueAt(source, seconds);
  const bool slerps = to.type() == ValueType::kQuat && made.interpolation == Interpolation::kLinear;
  const auto strays = [&](float fraction) {
    const Value got = slerps ? FromRotation(Slerp(ToRotation(from), ToRotation(to), fraction))
                             : Blend(from, to, fraction);
    return !Close(got, ValueAt(source, start + (seconds - start) * fraction));
  };
  const double middle = static_cast<float>((start + seconds) / 2);
  if (halvings < kMaxHalvings && middle > start && middle < seconds &&
      std::ranges::any_of(std::array{0.2F, 0.5F, 0.8F}, strays)) {
    Follow(source, middle, halvings + 1, made);
    Follow(source, seconds, halvings + 1, made);
  } else {
    AppendKey(made, seconds, to);
  }
}

// Holds the last value, then changes in the least time that floats allow. It is over just before
// `seconds`, so that any time which rounds to the key's has the new value.
void Jump(const Value& to, double seconds, Track& made) {
  const Value from = KeyValue(made, made.times.size() - 1);
  const float arrival = std::nextafter(static_cast<float>(seconds), 0.0F);
  const float departure = std::nextafter(arrival, 0.0F);
  const bool jumps = from != to && departure > made.times.back();
  if (jumps) AppendKey(made, departure, from);
  AppendKey(made, jumps ? arrival : seconds, to);
}

}  // namespace

Result<Track> Rekey(const Track& track, Interpolation interpolation, size_t max_keys) {
  const ValueType type = *TypeOf(track);
  const bool stepped = track.interpolation == Interpolation::kStep;
  const bool straight = !stepped && track.interpolation != Interpolation::kCubic;
  Track made = track;
  made.interpolation = interpolation;
  if (track.interpolation == interpolation || !Blends(type) ||
      (straight && type != ValueType::kQuat)) {
    return made;
  }
  made.times.clear();
  made.values.clear();
  made.others.clear();
  for (size_t key = 0; key < track.times.size(); ++key) {
    const double seconds = track.times[key];
    if (key == 0) {
      AppendKey(made, seconds, stepped ? KeyValue(track, key) : ValueAt(track, seconds));
    } else if (stepped) {
      Jump(KeyValue(track, key), seconds, made);
    } else {
      Follow(track, seconds, 0, made);
    }
    if (made.times.size() > max_keys) {
      return OverLimit("the {} needs more keys than the file has room for", Describe(track));
    }
  }
  return made;
}

void RoundTimes(Track& track) {
  float earliest = 0;
  for (double& seconds : track.times) {
    const float rounded = std::max(static_cast<float>(seconds), earliest);
    seconds = rounded;
    earliest = std::nextafter(rounded, FLT_MAX);
  }
}

}  // namespace posed::format
