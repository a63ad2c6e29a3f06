#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <glm/ext/vector_float2.hpp>

#include "engine/core/result.h"

namespace posed {

using Vec2 = glm::vec2;

// The samples that count at one value. The weights are above zero and sum to 1.
struct BlendShares {
  static constexpr int kMax = 3;

  Vec2 value{0};  // Clamped to the samples' hull.
  std::array<float, kMax> weights{};
  std::array<uint8_t, kMax> samples{};  // Rising.
  uint8_t count = 0;
};

// From a value to the weights of the samples around it. The weights are continuous in the value.
class BlendMap {
 public:
  static constexpr size_t kMaxSamples = 64;

  // Points on one line, as those of a 1D space are, blend along it. Others are triangulated. Two
  // points in one place are an error.
  static Result<BlendMap> Create(std::span<const Vec2> points);

  // `value` is finite.
  BlendShares At(Vec2 value) const;

  std::span<const Vec2> points() const { return points_; }

 private:
  std::vector<Vec2> points_;
};

}  // namespace posed
