// Measuring the gap at a cut, and adding back what is left of it.

#include "engine/pose/gap.h"
#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/gap_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

// About 100 radians a second. Anything faster is a stepped key.
constexpr float kFastestTurn = 25;

HWY_INLINE V Dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The turn from `after` to `before`, of unit length.
HWY_INLINE Quats TurnBetween(const Row* before, const Row* after, int lane) {
  return WithLength(LoadQuats(before, lane) * Conjugate(LoadQuats(after, lane)), Splat(1));
}

HWY_INLINE Vectors QuarterTangent(const Quats& turn) {
  return Vectors{turn.x, turn.y, turn.z} * (Splat(1) / hn::Max(Splat(1) + turn.w, Splat(0.5F)));
}

HWY_INLINE Quats FromQuarterTangent(const Vectors& p) {
  const V scale = Splat(2) / (Splat(1) + Dot(p, p));
  return {p.x * scale, p.y * scale, p.z * scale, scale - Splat(1)};
}

HWY_INLINE Vectors Velocity(const Vectors& from, const Vectors& to, float fastest) {
  const Vectors v = (to - from) * Splat(static_cast<float>(kSecond / MovingPose::kInterval));
  const auto keep = [&](V value) HWY_ATTR {
    return hn::IfThenElseZero(hn::Abs(value) < Splat(fastest), value);
  };
  return {keep(v.x), keep(v.y), keep(v.z)};
}

}  // namespace

void MeasureGap(const PoseLayout& layout, const MovingRows& before, const MovingRows& after,
                float fastest_move, std::span<Row> gap) {
  for (int block = 0; block < static_cast<int>(gap.size()) / Gap::kRowsPerBlock; ++block) {
    const int row = layout.first_row(block);
    Row* out = &gap[block * Gap::kRowsPerBlock];
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      if (block < layout.groups()) {
        const Quats turn = TurnBetween(before.now + row, after.now + row, lane);
        const Quats now = FlipWhere(turn.w, turn);  // The shorter way round.
        const Quats from = TurnBetween(before.from + row, after.from + row, lane);
        const Quats to = TurnBetween(before.to + row, after.to + row, lane);
        Store(QuarterTangent(now), out, lane);
        Store(Velocity(QuarterTangent(FlipWhere(Dot(now, from), from)),
                       QuarterTangent(FlipWhere(Dot(now, to), to)), kFastestTurn),
              out + kLinearRows, lane);
      } else {
        const auto between = [&](const Row* a, const Row* b) HWY_ATTR {
          return LoadVectors(a + row, lane) - LoadVectors(b + row, lane);
        };
        Store(between(before.now, after.now), out, lane);
        Store(
            Velocity(between(before.from, after.from), between(before.to, after.to), fastest_move),
            out + kLinearRows, lane);
      }
    }
  }
}

void AddGap(const Skeleton& skeleton, const Settle& settle, LocalPose& pose) {
  const PoseLayout layout = skeleton.layout();
  const Row* gap = settle.gap->rows().data();
  for (const int block : settle.gap->blocks()) {
    if (block >= layout.scale_block(0) && block < layout.first_curve_block()) {
      MakeScaled(skeleton, pose);
    }
    Row* rows = pose.rows + layout.first_row(block);
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      const Vectors left = LoadVectors(gap, lane) * Splat(settle.place) +
                           LoadVectors(gap + kLinearRows, lane) * Splat(settle.pace);
      if (block < layout.groups()) {
        Store(FromQuarterTangent(left) * LoadQuats(rows, lane), rows, lane);
      } else {
        Store(LoadVectors(rows, lane) + left, rows, lane);
      }
    }
    gap += Gap::kRowsPerBlock;
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(MeasureGap);
HWY_EXPORT(AddGap);

void MeasureGap(const PoseLayout& layout, const MovingRows& before, const MovingRows& after,
                float fastest_move, std::span<Row> gap) {
  HWY_DYNAMIC_DISPATCH(MeasureGap)(layout, before, after, fastest_move, gap);
}

void AddGap(const Skeleton& skeleton, const Settle& settle, LocalPose& pose) {
  HWY_DYNAMIC_DISPATCH(AddGap)(skeleton, settle, pose);
}

}  // namespace posed::kernels
#endif
