#include "engine/world/placement.h"

#include "engine/graph/arguments.h"

namespace posed {
namespace {

constexpr double kFarthest = 1e12;

}  // namespace

void Placement::Move(const Motion& motion) {
  position += DQuat(rotation) * motion.translation * double{scale};
  if (motion.yaw != 0) rotation = Normalize(rotation * AxisAngle(kAxisY, motion.yaw));
}

Result<Placement> Changed(Placement placement, const PlacementChange& change) {
  if (change.position) {
    placement.position = *change.position;
    for (int axis = 0; axis < 3; ++axis) {
      POSED_TRY(CheckRange("a coordinate", placement.position[axis], -kFarthest, kFarthest));
    }
  }
  if (change.rotation) {
    if (!IsFinite(*change.rotation) || !(glm::length(*change.rotation) > 1e-3F)) {
      return Invalid("the rotation is NaN, infinite or all zeros; no rotation is w = 1");
    }
    placement.rotation = Normalize(*change.rotation);
  }
  if (change.scale) {
    POSED_TRY(CheckRange("the scale", *change.scale, Placement::kMinScale, Placement::kMaxScale));
    placement.scale = *change.scale;
  }
  return placement;
}

}  // namespace posed
