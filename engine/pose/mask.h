#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/asset/skeleton.h"

namespace posed {

// How much of a mix reaches each joint. A curve goes with its joint.
class Mask {
 public:
  // A weight from 0 to 1 for every joint.
  Mask(const Skeleton& skeleton, std::span<const float> weights);

  // The same, with the weight of every curve given too.
  Mask(const PoseLayout& layout, std::span<const float> joints, std::span<const float> curves);

  // In the skeleton's layout, with a joint's weight in place of each of its numbers.
  std::span<const Row> rows() const { return rows_; }

  // Whether any weight of the block is above zero.
  bool Reaches(int block) const { return reaches_[block] != 0; }

  float weight(int joint) const {
    return rows_[joint / kRowLanes * kRotationRows][joint % kRowLanes];
  }

 private:
  std::vector<Row> rows_;
  std::vector<uint8_t> reaches_;
};

}  // namespace posed
