#include "engine/asset/track.h"

#include <algorithm>
#include <array>
#include <cfloat>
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
  const double value =
      s * s * ((1 + 2 * t) * from + t * leaving) + t * t * ((1 + 2 * s) * to - s * arriving);
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

Quat RotationAt(const Track& track, size_t key) {
  const std::span<const float> v = track.value(key);
  return QuatXyzw(v[0], v[1], v[2], v[3]);
}

int WidthOf(const Track& track) {
  return track.channel == Channel::kCurves ? std::clamp<int>(track.width, 1, limits::kCurves)
                                           : FloatCount(*TypeOf(track));
}

Status CheckShape(const Track& track) {
  if (track.width != WidthOf(track)) return Invalid("a value cannot have {} numbers", track.width);
  if (track.values.size() != track.times.size() * track.stride()) {
    return Invalid("{} keys need {} numbers, not {}", track.times.size(),
                   track.times.size() * track.stride(), track.values.size());
  }
  if (track.others.size() != (track.width == 0 ? track.times.size() : 0)) {
    return Invalid("{} keys cannot have {} values", track.times.size(), track.others.size());
  }
  if (track.width == 0 && track.interpolation == Interpolation::kCubic) {
    return Invalid("only floats can follow a spline, and it holds a {}", Name(track.field_type));
  }
  const size_t name_bytes = track.field.name.size();
  if (track.channel == Channel::kField &&
      (track.field.component == 0 || name_bytes == 0 || name_bytes > limits::kLabelBytes)) {
    return Invalid("it needs a component, and a field's name of 1 to {} bytes",
                   limits::kLabelBytes);
  }
  return {};
}

Status CheckKeys(const Track& track) {
  POSED_TRY(CheckShape(track));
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
  // A pose multiplies its numbers together. A field only holds them.
  const float largest = track.channel == Channel::kField ? FLT_MAX : limits::kMagnitude;
  for (size_t i = 0; i < track.values.size(); ++i) {
    if (!(std::abs(track.values[i]) <= largest)) {
      return Invalid("key {} holds {}; values must be numbers within {:g}", i / track.stride(),
                     track.values[i], largest);
    }
  }
  for (size_t key = 0; key < track.others.size(); ++key) {
    const Value& value = track.others[key];
    if (value.type() != track.field_type) {
      return Invalid("key {} holds a {}, not a {}", key, Name(value.type()),
                     Name(track.field_type));
    }
    if (const Status valid = Validate(value); !valid)
      return Within(fmt::format("key {}", key), valid);
  }
  return {};
}

// For what TML has no arithmetic of its own: splines, and slerp.
Value SampleSmoothly(const Track& track, ValueType type, double seconds) {
  std::array<float, 4> numbers{};
  if (type == ValueType::kQuat) {
    const Quat rotation = SampleRotation(track, seconds);
    numbers = {rotation.x, rotation.y, rotation.z, rotation.w};
  } else {
    for (int i = 0; i < track.width; ++i) numbers[i] = SampleComponent(track, seconds, i);
  }
  return Value::Floats(type, numbers);
}

}  // namespace

Target TargetOf(const Skeleton& skeleton, int node) {
  return {std::string(skeleton.node_path(node)),
          node == kActorNode ? std::string() : skeleton.joints()[node].name,
          skeleton.path_hash(node)};
}

std::string ToString(const Target& target) {
  if (!target.path.empty()) return target.path;
  if (target.hash == PathHash::kRoot) return ".";
  return fmt::format("0x{:016x}", static_cast<uint64_t>(target.hash));
}

Track MakeTrack(Target target, Channel channel, int curves) {
  const int width = channel == Channel::kCurves ? curves : channel == Channel::kRotation ? 4 : 3;
  return {.target = std::move(target), .channel = channel, .width = width};
}

Track MakeFieldTrack(Target target, FieldKey field, ValueType type) {
  return {.target = std::move(target),
          .channel = Channel::kField,
          .width = FloatCount(type),
          .field = std::move(field),
          .field_type = type};
}

std::optional<ValueType> TypeOf(const Track& track) {
  if (track.channel == Channel::kCurves) return std::nullopt;
  if (track.channel == Channel::kField) return track.field_type;
  return track.channel == Channel::kRotation ? ValueType::kQuat : ValueType::kVec3;
}

Value KeyValue(const Track& track, size_t key) {
  return track.width == 0 ? track.others[key] : Value::Floats(*TypeOf(track), track.value(key));
}

void AppendKey(Track& track, double seconds, Vec3 value) {
  track.times.push_back(seconds);
  track.values.insert(track.values.end(), {value.x, value.y, value.z});
}

void AppendKey(Track& track, double seconds, Quat value) {
  track.times.push_back(seconds);
  track.values.insert(track.values.end(), {value.x, value.y, value.z, value.w});
}

void AppendKey(Track& track, double seconds, const Value& value) {
  track.times.push_back(seconds);
  if (track.width == 0) return track.others.push_back(value);
  track.values.insert(track.values.end(), value.floats().begin(), value.floats().end());
}

std::string Describe(const Track& track) {
  const std::string node = Quoted(ToString(track.target));
  if (track.channel == Channel::kField) {
    return fmt::format("field {} of component {} on {}", Quoted(track.field.name),
                       track.field.component, node);
  }
  constexpr const char* kNames[] = {"translation", "rotation", "scale", "curves"};
  return fmt::format("{} of {}", kNames[static_cast<int>(track.channel)], node);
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

std::optional<Value> SampleValue(const Track& track, double seconds, const Field* field) {
  const std::vector<double>& times = track.times;
  if (times.empty()) return std::nullopt;
  const ValueType type = field != nullptr ? field->type() : *TypeOf(track);
  const auto value = [&](size_t key) { return KeyValue(track, key).As(type); };
  if (track.interpolation == Interpolation::kStep || !Blends(type) ||
      (field != nullptr && field->stepped)) {
    const auto next = std::ranges::upper_bound(times, seconds * kKeySlack);
    return value(std::max<ptrdiff_t>(next - times.begin() - 1, 0));
  }
  if (seconds <= times.front()) return value(0);
  if (seconds >= times.back()) return value(times.size() - 1);
  if (track.interpolation == Interpolation::kCubic ||
      (track.interpolation == Interpolation::kLinear && type == ValueType::kQuat)) {
    return SampleSmoothly(track, type, seconds);
  }
  const size_t to = std::ranges::lower_bound(times, seconds) - times.begin();
  const auto gap = static_cast<float>(times[to] - times[to - 1]);
  const float fraction = gap > 0 ? static_cast<float>(seconds - times[to - 1]) / gap : 1;
  return Blend(value(to - 1), value(to), fraction);
}

}  // namespace posed
