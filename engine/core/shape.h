// Convex solids. They are in doubles, since they are tested in world space.

#pragma once

#include <variant>

#include "engine/core/math.h"

namespace posed {
namespace shape {

// Every point within `radius` of a segment. It is a sphere if the ends are the same.
struct Capsule {
  DVec3 from{0};
  DVec3 to{0};
  double radius = 0;
};

struct Box {
  DVec3 center{0};
  DQuat rotation{1, 0, 0, 0};  // Of unit length.
  DVec3 half{0};               // Of each side.
};

}  // namespace shape

using Shape = std::variant<shape::Capsule, shape::Box>;

}  // namespace posed
