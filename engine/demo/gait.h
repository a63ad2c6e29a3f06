// Locomotion along any path. A cycle starts at the left foot's strike and has the right foot's at
// its middle, so all gaits blend in phase.

#pragma once

#include <functional>
#include <string>

#include "engine/demo/body.h"
#include "engine/demo/take.h"

namespace posed::demo {

// A sine over the cycle.
struct Sway {
  double amplitude = 0;
  double peak = 0;  // The fraction of the cycle at which it is greatest.
};

struct Gait {
  DVec3 velocity{0};  // Metres a second in the root's space. On a slower path it all shrinks.
  int cycle = 0;      // Frames for two steps. Even, so that both strikes fall on keys.

  Footstep step{};  // The left foot's, with its print seen from the root in the middle of it.

  double crouch = 0;  // How far below rest the hips are on average.
  double lean = 0;    // Of the chest, forward.
  Sway bob{};         // The hips, up. This one repeats on each step.
  Sway shift{};       // The hips, to the left.
  Sway hips_yaw{};
  Sway hips_roll{};
  Sway chest_yaw{};
  Sway chest_roll{};

  Arm arm{};         // The middle of the swing.
  Sway arm_swing{};  // These two are the left arm's. The right is half a cycle later.
  Sway elbow{};
};

Gait Walk();
Gait Run();
Gait WalkBack();
Gait SideStep(Side towards);

// Where the root is at a frame. Its yaw is continuous: it does not wrap at 180 degrees.
using RootPath = std::function<Placement(double frame)>;

// `path` is read up to two cycles beyond either end, to place the steps under way there.
Take FollowPath(std::string name, const Gait& gait, RootPath path, int frames);

// One looping cycle in a straight line.
Take Cycle(std::string name, const Gait& gait);

}  // namespace posed::demo
