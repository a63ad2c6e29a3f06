#include "engine/pose/mask.h"

#include <algorithm>

namespace posed {

Mask::Mask(const Skeleton& skeleton, std::span<const float> weights)
    : rows_(skeleton.layout().rows()) {
  const PoseLayout& layout = skeleton.layout();
  for (int joint = 0; joint < layout.joints(); ++joint) {
    const float w = weights[joint];
    layout.Set(rows_, joint, {Vec3(w), QuatXyzw(w, w, w, w), Vec3(w)});
  }
  for (int curve = 0; curve < layout.curves(); ++curve) {
    layout.SetCurve(rows_, curve, weights[skeleton.curves()[curve].joint]);
  }
  for (int block = 0; block < layout.blocks(); ++block) {
    reaches_.push_back(std::any_of(rows_.begin() + layout.first_row(block),
                                   rows_.begin() + layout.first_row(block + 1),
                                   [](const Row& row) { return std::ranges::max(row) > 0; }));
  }
}

}  // namespace posed
