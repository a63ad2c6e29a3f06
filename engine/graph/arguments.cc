#include "engine/graph/arguments.h"

#include "engine/pose/recipe.h"

namespace posed {
namespace {

constexpr double kLongestFade = 3600;

}  // namespace

Status CheckRange(std::string_view what, double value, double low, double high) {
  if (value >= low && value <= high) return {};
  return Invalid("{} is {}, and must be from {} to {}", what, value, low, high);
}

Result<float> ToWeight(double weight) {
  POSED_TRY(CheckRange("the weight", weight, 0, Weight::kMax));
  return static_cast<float>(weight);
}

Result<Speed> ToSpeed(double factor) {
  POSED_TRY(CheckRange("the speed", factor, -Speed::kMax, Speed::kMax));
  return Speed(factor);
}

Result<Time> ToFadeTime(double seconds) {
  POSED_TRY(CheckRange("the fade time", seconds, 0, kLongestFade));
  return FromSeconds(seconds);
}

Result<Time> ToPlaybackTime(double seconds) {
  POSED_TRY(CheckRange("the time", seconds, -kMaxSeconds, kMaxSeconds));
  return FromSeconds(seconds);
}

Result<DVec3> ToVector(std::string_view what, DVec3 vector, double limit) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(vector[axis]) <= limit) continue;
    return Invalid("a coordinate of {} is {}, and must be from {} to {}", what, vector[axis],
                   -limit, limit);
  }
  return vector;
}

Result<Quat> ToRotation(Quat rotation) {
  if (IsFinite(rotation) && glm::length(rotation) > 1e-3F) return Normalize(rotation);
  return Invalid("the rotation is NaN, infinite or all zeros; no rotation is w = 1");
}

}  // namespace posed
