// How a local pose lies in memory for the vector kernels: in rows of eight floats, each row one
// component of eight joints.

#pragma once

#include <array>
#include <span>

#include "engine/core/math.h"

namespace posed {

inline constexpr int kRowLanes = 8;
inline constexpr int kRotationRows = 4;
inline constexpr int kLinearRows = 3;
inline constexpr int kCurvesPerBlock = kLinearRows * kRowLanes;

struct alignas(32) Row : std::array<float, kRowLanes> {};

// Joints go in groups of eight, by index. A block is what is sampled and blended as one: a group's
// rotations, its translations, its scales, or 24 curves. The rotation blocks come first. The others
// all blend alike, and are called linear.
class PoseLayout {
 public:
  PoseLayout() = default;
  PoseLayout(int joints, int curves) : joints_(joints), curves_(curves) {}

  int joints() const { return joints_; }
  int curves() const { return curves_; }
  int groups() const { return (joints_ + kRowLanes - 1) / kRowLanes; }
  int blocks() const { return 3 * groups() + (curves_ + kCurvesPerBlock - 1) / kCurvesPerBlock; }
  int rows() const { return first_row(blocks()); }

  static int rotation_block(int group) { return group; }
  int translation_block(int group) const { return groups() + group; }
  int scale_block(int group) const { return 2 * groups() + group; }
  int first_curve_block() const { return 3 * groups(); }

  int first_row(int block) const {
    return block < groups() ? block * kRotationRows : groups() + block * kLinearRows;
  }

  // One joint at a time, for what is not worth a kernel. A rotation may have any length.
  Transform Get(std::span<const Row> pose, int joint) const;
  void Set(std::span<Row> pose, int joint, const Transform& transform) const;

  float GetCurve(std::span<const Row> pose, int curve) const {
    return pose[first_row(first_curve_block()) + curve / kRowLanes][curve % kRowLanes];
  }
  void SetCurve(std::span<Row> pose, int curve, float value) const {
    pose[first_row(first_curve_block()) + curve / kRowLanes][curve % kRowLanes] = value;
  }

 private:
  int joints_ = 0;
  int curves_ = 0;
};

}  // namespace posed
