// Features are correlated, so boxes along their own axes are mostly empty. Along the principal
// axes they are tight, and a rotation changes no distance.

#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/matching/limits.h"

namespace posed::matching {

// Features along the principal axes, and then zeros.
struct Point {
  std::array<float, limits::kMatchFeatures> along{};
};

// The same to the bit on every machine: it is doubles in a fixed order, and square roots.
class PrincipalAxes {
 public:
  // `rows` holds at least one row of `width` finite numbers.
  PrincipalAxes(std::span<const float> rows, int width);

  // The axis along which the rows vary most comes first.
  Point Project(std::span<const float> row) const;

 private:
  std::vector<double> mean_;
  std::vector<double> shares_;  // For each feature, its share in each axis.
};

}  // namespace posed::matching
