#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/core/math.h"
#include "engine/core/result.h"

namespace posed {

class Skeleton;

// The node that a track animates, named so that the track can serve other skeletons too.
struct Target {
  std::string path;  // As Skeleton::path gives it.
  std::string name;  // Tried when a skeleton has no such path.

  bool operator==(const Target&) const = default;
};

Target TargetOf(const Skeleton& skeleton, int joint);

enum class Channel : uint8_t {
  kTranslation,  // x, y, z
  kRotation,     // x, y, z, w
  kScale,        // x, y, z
  kCurves,       // The node's curves, in order.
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
  int width = 3;                // Floats in one value.
  std::vector<double> times{};  // Seconds, strictly increasing.
  std::vector<float> values{};  // stride() floats for each time.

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

// Adds a key after the last to a track that is not cubic.
void AppendKey(Track& track, double seconds, Vec3 value);
void AppendKey(Track& track, double seconds, Quat value);

// "rotation of 'hips/spine'", for messages.
std::string Describe(const Track& track);

Status Validate(const Track& track);

// These want a valid track with at least one key.
float SampleComponent(const Track& track, double seconds, int component);
Vec3 SampleVector(const Track& track, double seconds);
Quat SampleRotation(const Track& track, double seconds);  // Of unit length.

}  // namespace posed
