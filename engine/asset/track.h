#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/field.h"
#include "engine/core/math.h"
#include "engine/core/result.h"

namespace posed {

class Skeleton;

// The node that a track animates, named so that the track can serve other skeletons too. A TML
// file gives only the hash.
struct Target {
  std::string path{};  // As Skeleton::node_path gives it.
  std::string name{};  // Tried when a skeleton has no such path.
  PathHash hash = PathHash::kNone;

  bool operator==(const Target&) const = default;
};

// `node` is a joint or kActorNode.
Target TargetOf(const Skeleton& skeleton, int node);

// Its path; or else its hash, as "0x" and 16 digits.
std::string ToString(const Target& target);

enum class Channel : uint8_t {
  kTranslation,  // x, y, z
  kRotation,     // x, y, z, w
  kScale,        // x, y, z
  kCurves,       // The node's curves, in order.
  kField,        // A field of one of the node's components.
};

struct FieldKey {
  ComponentId component = 0;
  std::string name{};

  auto operator<=>(const FieldKey&) const = default;
};

enum class Interpolation : uint8_t {
  kStep,
  kLinear,      // Rotations take the shorter arc at a steady rate.
  kNormalized,  // The same, but rotations go by normalized lerp, as in TML.
  kCubic,       // glTF's spline: each key holds an in-tangent, a value and an out-tangent.
};

// The source form of one animated property. It holds its first and last key outside their times.
struct Track {
  Target target;
  Channel channel = Channel::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  int width = 3;                // Floats in one value. Zero if values are not made of floats.
  std::vector<double> times{};  // Seconds, strictly increasing.
  std::vector<float> values{};  // stride() floats for each time.

  // For kField alone.
  FieldKey field{};
  ValueType field_type = ValueType::kFloat;
  std::vector<Value> others{};  // One for each time, in place of `values` when the width is zero.

  int stride() const { return interpolation == Interpolation::kCubic ? 3 * width : width; }

  // The value at a key, without its tangents.
  std::span<const float> value(size_t key) const {
    const int tangent = interpolation == Interpolation::kCubic ? width : 0;
    return std::span(values).subspan(key * stride() + tangent, width);
  }

  bool operator==(const Track&) const = default;
};

// A linear track with no keys yet. `curves` is the width of a kCurves track.
Track MakeTrack(Target target, Channel channel, int curves = 1);

Track MakeFieldTrack(Target target, FieldKey field, ValueType type);

// Nothing for kCurves, whose values have any width.
std::optional<ValueType> TypeOf(const Track& track);

// The value at a key, of a track that has a type.
Value KeyValue(const Track& track, size_t key);

// Adds a key after the last to a track that is not cubic.
void AppendKey(Track& track, double seconds, Vec3 value);
void AppendKey(Track& track, double seconds, Quat value);
void AppendKey(Track& track, double seconds, const Value& value);

// "rotation of 'hips/spine'", for messages.
std::string Describe(const Track& track);

Status Validate(const Track& track);

// These want a valid track with at least one key.
float SampleComponent(const Track& track, double seconds, int component);
Vec3 SampleVector(const Track& track, double seconds);
Quat SampleRotation(const Track& track, double seconds);  // Of unit length.

// For a track that has a type; nothing if it has no keys. Linear and normalized tracks follow TML's
// arithmetic to the bit, so a key outside the track's times comes back as it is stored. `field`, if
// there is one, says whether an integer is a colour and whether the value steps.
std::optional<Value> SampleValue(const Track& track, double seconds, const Field* field = nullptr);

}  // namespace posed
