#pragma once

#include "engine/core/motion.h"

namespace posed {

// Where an actor stands. The position is a double, so a pose is as sharp 100 km out as at the
// origin.
struct Placement {
  static constexpr double kFarthest = 1e12;
  static constexpr float kMinScale = 1e-6F;
  static constexpr float kMaxScale = 1e6F;

  DVec3 position{0};
  Quat rotation = kNoRotation;
  float scale = 1;

  // From the actor's model space to the world's.
  DVec3 Direction(Vec3 direction) const { return DVec3(rotation * direction * scale); }
  DVec3 Point(Vec3 point) const { return position + Direction(point); }

  // A direction or a velocity, from the world's space to the actor's model space.
  DVec3 Inward(DVec3 direction) const;

  // `motion` is in the actor's own frame, before its scale.
  void Move(const Motion& motion);

  bool operator==(const Placement&) const = default;
};

}  // namespace posed
