#include "engine/asset/strain.h"

#include <algorithm>
#include <cmath>

namespace posed {
namespace {

float Largest(Vec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }
float Smallest(Vec3 v) { return std::min({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

// A cubic span stays within its four Bezier points.
float FarthestFromRest(const BlockSource::Lane& lane) {
  const Track& track = *lane.track;
  double farthest = 0;
  for (size_t key = 0; key < track.times.size(); ++key) {
    const double value = double{track.value(key)[lane.component]} - lane.rest;
    farthest = std::max(farthest, std::abs(value));
    if (track.interpolation != Interpolation::kCubic) continue;
    const float* tangents = &track.values[key * track.stride() + lane.component];
    if (key > 0) {
      const double span = track.times[key] - track.times[key - 1];
      farthest = std::max(farthest, std::abs(value - tangents[0] * span / 3));
    }
    if (key + 1 < track.times.size()) {
      const double span = track.times[key + 1] - track.times[key];
      farthest = std::max(farthest, std::abs(value + tangents[2 * track.width] * span / 3));
    }
  }
  return static_cast<float>(farthest);
}

float FarthestFromRest(const BakedClip& clip, const Block& block, int row, int lane) {
  if (block.encoding == Encoding::kNothing) return 0;
  if (block.encoding == Encoding::kKeyed) {
    const BlockSource::Lane& source = clip.keyed[block.floats].lanes[row * kRowLanes + lane];
    return source.track != nullptr ? FarthestFromRest(source) : 0;
  }
  const Row* floats = &clip.floats[block.floats + row];
  if (block.encoding == Encoding::kConstant) return std::abs(floats[0][lane]);
  float farthest = 0;
  for (size_t frame = 0; frame <= clip.grid.intervals << block.level; ++frame) {
    const size_t at = frame * kLinearRows;
    const float value =
        block.encoding == Encoding::kFloats
            ? floats[at][lane]
            : floats[0][lane] + floats[kLinearRows][lane] *
                                    static_cast<float>(clip.shorts[block.shorts + row + at][lane]);
    farthest = std::max(farthest, std::abs(value));
  }
  return farthest;
}

}  // namespace

StrainGauge::StrainGauge(const Skeleton& skeleton)
    : layout_(skeleton.layout()),
      order_(skeleton.order().begin(), skeleton.order().end()),
      links_(order_.size()) {
  std::vector<float> skews(order_.size());
  for (const int joint : order_) {
    const Transform& rest = skeleton.joints()[joint].rest;
    Link& link = links_[joint];
    link.parent = skeleton.parents()[joint];
    // Any scale above the true one keeps the bound, and a joint that rests hidden may be shown.
    link.scale = Largest(rest.scale) > 1e-6F ? Largest(rest.scale) : 1;
    skews[joint] = link.scale / Smallest(rest.scale);
    if (link.parent != kNoJoint) {
      link.outer_unit = inner_unit(link.parent);
      link.length = length(link.parent);
      skews[joint] *= skews[link.parent];
      skew_ = std::max(skew_, skews[link.parent]);
    }
    link.length += link.outer_unit * glm::length(rest.translation);
    longest_ = std::max(longest_, link.length);
  }
}

Strain StrainGauge::Measure(std::span<const Row> change) const {
  const auto read = [&](int block, int joint) {
    const Row* rows = &change[layout_.first_row(block)];
    const int lane = joint % kRowLanes;
    return Vec3(rows[0][lane], rows[1][lane], rows[2][lane]);
  };
  thread_local std::vector<Strain> sums;
  sums.resize(std::max(sums.size(), links_.size()));
  Strain worst;
  for (const int joint : order_) {
    const Link& link = links_[joint];
    const int group = joint / kRowLanes;
    Strain sum = link.parent != kNoJoint ? sums[link.parent] : Strain{};
    sum.slide += link.outer_unit * glm::length(read(layout_.translation_block(group), joint));
    sum.swell += Largest(read(layout_.scale_block(group), joint)) / link.scale;
    sums[joint] = sum;
    worst = {std::max(worst.slide, sum.slide), std::max(worst.swell, sum.swell)};
  }
  return worst;
}

Strain StrainGauge::Measure(const BakedClip& clip) const {
  std::vector<Row> change(layout_.rows());
  for (int block = layout_.translation_block(0); block < layout_.first_curve_block(); ++block) {
    for (int row = 0; row < kLinearRows; ++row) {
      for (int lane = 0; lane < kRowLanes; ++lane) {
        change[layout_.first_row(block) + row][lane] =
            FarthestFromRest(clip, clip.blocks[block], row, lane);
      }
    }
  }
  return Measure(change);
}

}  // namespace posed
