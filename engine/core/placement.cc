#include "engine/core/placement.h"

#include <glm/gtc/quaternion.hpp>

namespace posed {

DVec3 Placement::Inward(DVec3 direction) const {
  return glm::conjugate(DQuat(rotation)) * direction / double{scale};
}

void Placement::Move(const Motion& motion) {
  position += DQuat(rotation) * motion.translation * double{scale};
  if (motion.yaw != 0) rotation = Normalize(rotation * AxisAngle(kAxisY, motion.yaw));
}

}  // namespace posed
