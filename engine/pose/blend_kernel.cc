// Steps that combine two poses of the stack.

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/blend_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE void AddBlocks(const PoseLayout& layout, int first, int end, const Row* from, Row* to) {
  const int end_row = layout.first_row(end);
  for (int row = layout.first_row(first); row < end_row; ++row) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      Store(Load(to[row], lane) + Load(from[row], lane), to[row], lane);
    }
  }
}

}  // namespace

void AddDifference(const Skeleton& skeleton, const LocalPose& difference, LocalPose& pose) {
  const PoseLayout layout = skeleton.layout();
  for (int row = 0; row < layout.groups() * kRotationRows; row += kRotationRows) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      const Quats turn = WithLength(LoadQuats(difference.rows + row, lane), Splat(1));
      Store(LoadQuats(pose.rows + row, lane) * turn, pose.rows + row, lane);
    }
  }
  if (difference.scaled) MakeScaled(skeleton, pose);
  const int scales = layout.scale_block(0);
  AddBlocks(layout, layout.translation_block(0), scales, difference.rows, pose.rows);
  AddBlocks(layout, difference.scaled ? scales : layout.first_curve_block(), layout.blocks(),
            difference.rows, pose.rows);
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(AddDifference);

void AddDifference(const Skeleton& skeleton, const LocalPose& difference, LocalPose& pose) {
  HWY_DYNAMIC_DISPATCH(AddDifference)(skeleton, difference, pose);
}

}  // namespace posed::kernels
#endif
