#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "posed/client/pose.h"
#include "posed/v1/types.pb.h"
#include "posed/v1/world_service.pb.h"

namespace posed::client {

// The root motion between two readings of one actor's `total`, in the frame that the actor had at
// the first. It is the same however many ticks were skipped in between.
v1::Motion MotionBetween(const v1::Motion& from, const v1::Motion& to);

// One actor's row of a step's v1::RootMotions.
struct RootMove {
  // The last tick's motion, in the frame that the actor had before it. The turn is in radians.
  Vector translation{};
  double yaw = 0;
  // Where the actor now stands in the world.
  Vector position{};
  std::array<float, 4> rotation{0, 0, 0, 1};  // x y z w.
};

// Nothing if the actor is not among them, as when its root motion is off.
std::optional<RootMove> FindRootMove(const v1::RootMotions& motions, uint64_t actor);

}  // namespace posed::client
