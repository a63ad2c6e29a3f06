#pragma once

#include <string>
#include <vector>

#include "engine/core/math.h"

namespace posed {

// A part of the body that cloth stays out of.
struct Capsule {
  std::string name;
  int joint = 0;
  Vec3 from{0};  // The ends of its axis, in the joint's space.
  Vec3 to{0};
  float radius = 0;  // In model space.
};

// Joints that hang and swing: one chain, or several side by side as a sheet.
struct Garment {
  std::string name;
  // At least two joints each, each the child of the one before. The first keeps its animated place.
  // Those of a sheet are equally long. No joint is in two chains, of this garment or of any.
  std::vector<std::vector<int>> chains;
  bool closed = false;  // The last chain is tied to the first, as in a skirt.

  // From 0, limp, to 1, rigid. A spring pulls each joint to its animated place, with an
  // acceleration of 400 * stiffness / (1 - stiffness) a second squared times the distance. So at
  // 0.5 a joint sags by 2.5 cm, whatever the tick rate.
  float stiffness = 0.1F;
  // From 0 to 1. A joint's speed relative to its animated place decays at a rate of 20 * damping a
  // second. Unlike drag, this does not make cloth trail behind an actor at a steady speed.
  float damping = 0.1F;
  Vec3 gravity{0, -9.81F, 0};   // Metres a second squared, in world space.
  float drag = 1;               // A second: how quickly it takes on the speed of the air.
  Vec3 wind{0};                 // Metres a second in world space, until the game sets another.
  float thickness = 0.02F;      // How far its joints stay from a capsule, in model space.
  std::vector<int> capsules{};  // Indices into the graph's.
  bool active = true;           // Whether an actor starts with it simulated.
};

}  // namespace posed
