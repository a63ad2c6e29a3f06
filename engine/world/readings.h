// What can be read of an actor only by computing its pose. Everything is in world space.

#pragma once

#include <string_view>
#include <vector>

#include "engine/world/actor.h"

namespace posed {

struct WorldTransform {
  DVec3 position{0};
  Quat rotation = kNoRotation;
  Vec3 scale{1};
};

struct ChainReading {
  std::string_view name;  // Empty unless the character declares it.
  Posture::Goal goal;     // Its weights are 0 if there is none.
  WorldTransform animated_end;
  DVec3 animated_mid{0};
  DVec3 solved_end{0};
};

struct Readings {
  std::vector<WorldTransform> sockets;  // In the graph's order.
  std::vector<ChainReading> chains;     // The declared ones, and then the registered.
};

// Valid while the actor's character is.
Readings TakeReadings(const Actor& actor);

}  // namespace posed
