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

  Ride ride{.velocity = felt_velocity_};
  const double most_turn = std::min(kFastestTurn * seconds / 2, kWidestTurn);
  if (glm::length(DVec3(turn.x, turn.y, turn.z)) > most_turn) return ride;
  ride.turn = turn;
  if (!(glm::distance(seen_velocity_, before.seen_velocity_) <= kMostSpeedChange * size)) {
    return ride;
  }
  ride.acceleration = AtMost((seen_velocity_ - felt_velocity_) / seconds, kHardestPush * size);
  felt_velocity_ += ride.acceleration * seconds;
  return ride;
}

}  // namespace posed
