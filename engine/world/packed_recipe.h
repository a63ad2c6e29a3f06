// A recipe as a few dozen bytes, which give it back exactly. They never leave the process.

#pragma once

#include <span>
#include <vector>

#include "engine/world/keepsakes.h"

namespace posed {

inline size_t MostPackedBytes(const Recipe& recipe) {
  return 16 * (recipe.steps.size() + recipe.samples.size()) + 48 * recipe.adjustments.size();
}

// Writes at `out`, and moves it on. Returns a bound on the strain of the recipe's pose, which may
// be infinite. `gauge` is of its skeleton.
Strain Pack(const Recipe& recipe, const StrainGauge& gauge, Keepsakes& keepsakes, std::byte*& out);

// Keeps its memory from one recipe to the next.
class Unpacker {
 public:
  // Valid until the next call.
  Recipe Unpack(std::span<const std::byte> bytes, const Skeleton& skeleton,
                const Keepsakes& keepsakes);

 private:
  std::vector<Step> steps_;
  std::vector<Sample> samples_;
  std::vector<Adjustment> adjustments_;
};

}  // namespace posed
