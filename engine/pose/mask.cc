#include "engine/pose/mask.h"

#include <algorithm>

namespace posed {
namespace {

std::vector<float> CurveWeights(const Skeleton& skeleton, std::span<const float> weights) {
  std::vector<float> curves;
  curves.reserve(skeleton.curves().size());
  for (const Curve& curve : skeleton.curves()) curves.push_back(weights[curve.joint]);
  return curves;
}

}  // namespace

Mask::Mask(const Skeleton& skeleton, std::span<const float> weights)
    : Mask(skeleton.layout(), weights, CurveWeights(skeleton, weights)) {}

Mask::Mask(const PoseLayout& layout, std::span<const float> joints, std::span<const float> curves)
    : rows_(layout.rows()) {
  for (int joint = 0; joint < layout.joints(); ++joint) {
    const float w = joints[joint];
    layout.Set(rows_, joint, {Vec3(w), QuatXyzw(w, w, w, w), Vec3(w)});
  }
  for (int curve = 0; curve < layout.curves(); ++curve) {
    layout.SetCurve(rows_, curve, curves[curve]);
  }
  for (int block = 0; block < layout.blocks(); ++block) {
    reaches_.push_back(std::any_of(rows_.begin() + layout.first_row(block),
                                   rows_.begin() + layout.first_row(block + 1),
                                   [](const Row& row) { return std::ranges::max(row) > 0; }));
  }
}

}  // namespace posed
