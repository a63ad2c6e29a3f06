// The geometry of two-bone IK, in any one space.

#pragma once

#include <optional>

#include "engine/core/math.h"

namespace posed {

struct TwoBones {
  Vec3 upper{0}, mid{0}, end{0};

  // Which way the mid joint folds if the bones are in line, as the axis about which the upper bone
  // turns into the lower. Zero if there is no telling.
  Vec3 hinge{0};

  // Whether they are so nearly in line that `hinge` has a say.
  bool straight() const;
};

struct TwoBoneTurns {
  Quat mid = kNoRotation;    // About the mid joint.
  Quat upper = kNoRotation;  // About the upper joint, after that.
};

// Puts the end as near to `target` as it goes, and swings the mid joint `pole_weight` of the way
// round to the side of `pole`.
TwoBoneTurns SolveTwoBones(const TwoBones& bones, Vec3 target, std::optional<Vec3> pole,
                           float pole_weight);

}  // namespace posed
