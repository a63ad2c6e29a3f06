#pragma once

#include <cmath>

#include "engine/core/hash.h"
#include "engine/core/math.h"
#include "engine/core/stored.h"
#include "engine/world/placement.h"

namespace posed {

// The rigid frame that a garment hangs from, with the model's unit of length. Cloth is simulated in
// it, so cloth goes wherever the mount goes, and feels only as much of the journey as a body could
// have made. That is what makes teleports and pops in the pose harmless.
class ClothMount {
 public:
  // What cloth feels of one tick.
  struct Ride {
    DQuat turn = kNoRotation;  // About the mount's own axes.
    DVec3 velocity{0};         // As the tick began, in world space.
    DVec3 acceleration{0};     // In world space.
  };

  // Puts it at `origin` with the rotation of `axes`, both in model space.
  void Place(const Placement& placement, const Affine& axes, Vec3 origin);

  // The way here from `before`, which is a copy from `seconds` ago. What counts as too fast for a
  // body is in proportion to `size`, which is 1 for a person.
  Ride RideFrom(const ClothMount& before, double seconds, double size);

  DVec3 origin() const { return origin_; }
  const DQuat& to_model() const { return to_model_; }
  const DQuat& to_world() const { return to_world_; }

  void Hash(Hasher& hasher) const;

 private:
  DVec3 origin_{0};
  DQuat to_model_ = kNoRotation;
  DQuat to_world_ = kNoRotation;
  DVec3 actor_position_{0};
  DVec3 offset_{0};  // From the actor, along the world's axes but before the actor's scale.
  double scale_ = 1;
  DVec3 seen_velocity_{0};
  DVec3 felt_velocity_{0};
  bool adrift_ = true;  // From the start or a jump, until it moves steadily.

  POSED_STORED(origin_, to_model_, to_world_, actor_position_, offset_, scale_, seen_velocity_,
               felt_velocity_, adrift_);
};

// `vector`, shortened if it is longer than `limit`.
inline DVec3 AtMost(DVec3 vector, double limit) {
  const double squared = glm::dot(vector, vector);
  return squared > limit * limit ? vector * (limit / std::sqrt(squared)) : vector;
}

}  // namespace posed
