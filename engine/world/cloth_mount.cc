#include "engine/world/cloth_mount.h"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

// A tick that goes past any of these is a jump, and none of it is felt.
constexpr double kMostSpeedChange = 15;  // Metres a second.
constexpr double kFastestTurn = 20;      // Radians a second.
constexpr double kWidestTurn = 0.866;    // The sine of half of 120 degrees.

// Metres a second squared. A jump too short to tell from a dash is felt only this much.
constexpr double kHardestPush = 60;

}  // namespace

void ClothMount::Place(const Placement& placement, const Affine& axes, Vec3 origin) {
  const DQuat actor = glm::normalize(DQuat(placement.rotation));
  origin_ = origin;
  to_model_ = glm::normalize(DQuat(Decompose(axes).rotation));
  to_world_ = actor * to_model_;
  actor_position_ = placement.position;
  offset_ = actor * origin_;
  scale_ = placement.scale;
}

ClothMount::Ride ClothMount::RideFrom(const ClothMount& before, double seconds, double size) {
  // Both offsets take the new scale, since to grow is not to move.
  seen_velocity_ =
      ((actor_position_ - before.actor_position_) + (offset_ - before.offset_) * scale_) / seconds;
  const DQuat turn = glm::conjugate(before.to_world_) * to_world_;
  const bool spun = glm::length(DVec3(turn.x, turn.y, turn.z)) >
                    std::min(kFastestTurn * seconds / 2, kWidestTurn);
  const double change = glm::distance(seen_velocity_, before.seen_velocity_) / size;

  Ride ride{.turn = spun ? DQuat(kNoRotation) : turn};
  if (spun || !(change <= kMostSpeedChange)) {
    adrift_ = true;
  } else if (!adrift_) {
    ride.acceleration = AtMost((seen_velocity_ - felt_velocity_) / seconds, kHardestPush * size);
  } else if (change <= kHardestPush * seconds) {
    // The velocity that it has come out of a jump with is part of the jump.
    felt_velocity_ = seen_velocity_;
    adrift_ = false;
  }
  ride.velocity = felt_velocity_;
  felt_velocity_ += ride.acceleration * seconds;
  return ride;
}

void ClothMount::Hash(Hasher& hasher) const {
  hasher.Add(to_world_).Add(actor_position_).Add(offset_);
  hasher.Add(seen_velocity_).Add(felt_velocity_).Add(adrift_);
}

}  // namespace posed
