// Steps that combine two poses of the stack.

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/blend_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

// Stores `combine(row, lane)` in every row of translations and curves, and of scales if asked.
template <typename Combine>
HWY_INLINE void CombineLinear(const PoseLayout& layout, bool scales, Row* rows, Combine combine) {
  const auto over = [&](int first_block, int end_block) HWY_ATTR {
    const int end_row = layout.first_row(end_block);
    for (int row = layout.first_row(first_block); row < end_row; ++row) {
      for (int lane = 0; lane < kRowLanes; lane += kWidth)
        Store(combine(row, lane), rows[row], lane);
    }
  };
  over(layout.translation_block(0), layout.scale_block(0));
  over(scales ? layout.scale_block(0) : layout.first_curve_block(), layout.blocks());
}

}  // namespace

void AddDifference(const Skeleton& skeleton, const LocalPose& difference,
                   const FrozenPose* reference, LocalPose& pose) {
  const PoseLayout layout = skeleton.layout();
  const Row* less = reference != nullptr ? reference->rows.data() : nullptr;
  const Row* more = difference.rows;
  Row* rows = pose.rows;
  for (int row = 0; row < layout.groups() * kRotationRows; row += kRotationRows) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      Quats turn = WithLength(LoadQuats(more + row, lane), Splat(1));
      if (less != nullptr) turn = Conjugate(LoadQuats(less + row, lane)) * turn;
      Store(LoadQuats(rows + row, lane) * turn, rows + row, lane);
    }
  }
  if (difference.scaled) MakeScaled(skeleton, pose);
  CombineLinear(layout, difference.scaled, rows, [&](int row, int lane) HWY_ATTR {
    const V change = Load(more[row], lane);
    return Load(rows[row], lane) + (less != nullptr ? change - Load(less[row], lane) : change);
  });
}

void BlendPoses(const Skeleton& skeleton, LocalPose& other, float weight, LocalPose& pose) {
  const PoseLayout layout = skeleton.layout();
  const Row* towards = other.rows;
  Row* rows = pose.rows;
  for (int row = 0; row < layout.groups() * kRotationRows; row += kRotationRows) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      Store(AddAligned(WithLength(LoadQuats(rows + row, lane), Splat(1 - weight)),
                       WithLength(LoadQuats(towards + row, lane), Splat(weight))),
            rows + row, lane);
    }
  }
  if (other.scaled) MakeScaled(skeleton, pose);
  if (pose.scaled) MakeScaled(skeleton, other);
  CombineLinear(layout, pose.scaled, rows, [&](int row, int lane) HWY_ATTR {
    const V from = Load(rows[row], lane);
    return from + (Load(towards[row], lane) - from) * Splat(weight);
  });
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(AddDifference);
HWY_EXPORT(BlendPoses);

void AddDifference(const Skeleton& skeleton, const LocalPose& difference,
                   const FrozenPose* reference, LocalPose& pose) {
  HWY_DYNAMIC_DISPATCH(AddDifference)(skeleton, difference, reference, pose);
}

void BlendPoses(const Skeleton& skeleton, LocalPose& other, float weight, LocalPose& pose) {
  HWY_DYNAMIC_DISPATCH(BlendPoses)(skeleton, other, weight, pose);
}

}  // namespace posed::kernels
#endif
