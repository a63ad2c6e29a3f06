// Measuring how far two poses are apart, and adding back what is left of such a gap.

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

// The w of a turn by 170 degrees.
constexpr float kNearlyOpposite = 0.087F;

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

bool FollowTurns(const Row* one, const Row* other, std::span<Row> turns) {
  V least = Splat(1);
  for (size_t row = 0; row < turns.size(); row += kRotationRows) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      const Quats turn = TurnBetween(one + row, other + row, lane);
      const Quats shorter = FlipWhere(turn.w, turn);
      const Quats continued =
          FlipWhere(Dot(LoadQuats(&turns[row], lane), shorter) + Splat(0), shorter);
      Store(continued, &turns[row], lane);
      least = hn::Min(least, continued.w);
    }
  }
  return hn::AllTrue(D(), least > Splat(kNearlyOpposite));
}

void AddGap(const Skeleton& skeleton, const Settle& settle, LocalPose& pose) {
  const PoseLayout layout = skeleton.layout();
  for (const Gap::Part& part : settle.gap->parts()) {
    const auto block = static_cast<int>(part.block);
    if (block >= layout.scale_block(0) && block < layout.first_curve_block()) {
      MakeScaled(skeleton, pose);
    }
    Row* rows = pose.rows + layout.first_row(block);
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      const Vectors left =
          LoadVectors(part.rows.data(), lane) * Splat(settle.place * part.size_unit) +
          LoadVectors(&part.rows[kLinearRows], lane) * Splat(settle.pace * part.velocity_unit);
      if (block < layout.groups()) {
        Store(FromQuarterTangent(left) * LoadQuats(rows, lane), rows, lane);
      } else {
        Store(LoadVectors(rows, lane) + left, rows, lane);
      }
    }
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(MeasureGap);
HWY_EXPORT(FollowTurns);
HWY_EXPORT(AddGap);

void MeasureGap(const PoseLayout& layout, const MovingRows& before, const MovingRows& after,
                float fastest_move, std::span<Row> gap) {
  HWY_DYNAMIC_DISPATCH(MeasureGap)(layout, before, after, fastest_move, gap);
}

bool FollowTurns(const Row* one, const Row* other, std::span<Row> turns) {
  return HWY_DYNAMIC_DISPATCH(FollowTurns)(one, other, turns);
}

void AddGap(const Skeleton& skeleton, const Settle& settle, LocalPose& pose) {
  HWY_DYNAMIC_DISPATCH(AddGap)(skeleton, settle, pose);
}

}  // namespace posed::kernels
#endif
