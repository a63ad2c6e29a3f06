#include "engine/pose/gap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "engine/core/recycler.h"
#include "engine/core/trig.h"
#include "engine/pose/steps.h"

namespace posed {
namespace {

// The spring's rate times the settle time. That leaves 0.3% of the gap.
constexpr double kDecay = 8;

// In rig sizes a second. Anything faster is a stepped key, which has no velocity to keep.
constexpr float kFastestMove = 50;

bool IsZero(std::span<const Row> rows) {
  return std::ranges::all_of(rows, [](const Row& row) { return row == Row{}; });
}

// Returns what 1 stands for.
float Quantize(std::span<const Row> rows, ShortRow* out) {
  float largest = 1e-20F;
  for (const Row& row : rows) {
    for (const float value : row) largest = std::max(largest, std::abs(value));
  }
  const float scale = 32767 / largest;
  for (const Row& row : rows) {
    std::ranges::transform(row, (out++)->begin(), [scale](float value) {
      const float rounded = value * scale + std::copysign(0.5F, value);
      return static_cast<int16_t>(std::isnan(rounded) ? 0 : rounded);  // Of a pose that overflowed.
    });
  }
  return 1 / scale;
}

}  // namespace

std::shared_ptr<const Gap> Gap::Measure(const MovingPose& before, const MovingPose& after,
                                        Extent extent) {
  const Skeleton& skeleton = *before.now.skeleton;
  const PoseLayout& layout = skeleton.layout();
  const std::array recipes = {&before.now, &before.from, &before.to,
                              &after.now,  &after.from,  &after.to};
  const size_t pose_rows = (recipes.size() + kMaxStackDepth - 1) * layout.rows();
  const int blocks = extent == Extent::kPlaces ? layout.scale_block(0) : layout.blocks();
  thread_local std::vector<Row> scratch;
  scratch.resize(std::max(scratch.size(), pose_rows + layout.blocks() * kRowsPerBlock));

  std::array<const Row*, recipes.size()> poses{};
  for (size_t i = 0; i < recipes.size(); ++i) {
    kernels::LocalPose pose = RunSteps(*recipes[i], &scratch[i * layout.rows()]);
    kernels::MakeScaled(skeleton, pose);
    poses[i] = pose.rows;
  }
  const std::span rows = std::span(scratch).subspan(pose_rows, blocks * kRowsPerBlock);
  kernels::MeasureGap(layout, {poses[0], poses[1], poses[2]}, {poses[3], poses[4], poses[5]},
                      kFastestMove * RigSize(skeleton.rest_model()), rows);
  if (IsZero(rows)) return nullptr;
  return std::allocate_shared<Gap>(std::pmr::polymorphic_allocator<Gap>(&Recycler()), rows);
}

Gap::Gap(std::span<const Row> rows) : parts_(&Recycler()) {
  const auto rows_of = [&](size_t block) {
    return rows.subspan(block * kRowsPerBlock, kRowsPerBlock);
  };
  const auto blocks = std::views::iota(size_t{0}, rows.size() / kRowsPerBlock);
  parts_.reserve(
      std::ranges::count_if(blocks, [&](size_t block) { return !IsZero(rows_of(block)); }));
  for (const size_t block : blocks) {
    if (IsZero(rows_of(block))) continue;
    Part& part = parts_.emplace_back();
    part.size_unit = Quantize(rows_of(block).first(kLinearRows), part.rows.data());
    part.velocity_unit = Quantize(rows_of(block).last(kLinearRows), &part.rows[kLinearRows]);
    part.block = static_cast<int64_t>(block);
  }
}

Gap::Gap(std::span<const Part> parts) : parts_(parts.begin(), parts.end(), &Recycler()) {}

Settle Gap::After(Time elapsed, Time settle_time, float gain) const {
  const double part = std::min(1.0, ToSeconds(elapsed) / ToSeconds(settle_time));
  // A critically damped spring never arrives. This ends it smoothly, and stays within 0.5% of it.
  const double fourth = (part * part) * (part * part);
  const double taper = (1 - fourth * fourth) * (1 - fourth * fourth);
  const double decay = Exp(-kDecay * part) * taper * gain;
  return {this, static_cast<float>((1 + kDecay * part) * decay),
          static_cast<float>(ToSeconds(elapsed) * decay)};
}

}  // namespace posed
