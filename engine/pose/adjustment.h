// The procedural part of a recipe. Each adjustment changes the local pose that the steps and the
// adjustments before it have left. Points and rotations are in model space, unless named local.

#pragma once

#include <variant>

#include "engine/core/math.h"

namespace posed {

// Moves a joint, and so its descendants.
struct Offset {
  int joint = 0;
  Vec3 by{0};
};

// Turns a joint about its own origin.
struct Turn {
  int joint = 0;
  Quat by = kNoRotation;
};

// Three joints, each of which descends from the one before.
struct Chain {
  int upper = 0;
  int mid = 0;
  int end = 0;

  bool operator==(const Chain&) const = default;
};

// Two-bone IK. It turns `upper` and `mid`, so that `end` goes `weight` of the way to `target`, or
// as near to there as the bones allow.
struct Reach {
  Chain chain;
  Vec3 target{0};
  float weight = 1;
  bool has_pole = false;
  Vec3 pole{0};  // What `mid` bends towards.
};

// Turns a joint `weight` of the way to a rotation.
struct Orient {
  int joint = 0;
  Quat rotation = kNoRotation;
  float weight = 1;
};

// Puts a joint at a place and a rotation. A run of these, parents first, makes one pose, which is
// blended in joint by joint in local space so that bones keep their lengths.
struct Pin {
  static constexpr size_t kMaxRun = 256;

  int joint = 0;
  Vec3 position{0};
  Quat rotation = kNoRotation;
  float weight = 1;
};

// Replaces a joint's local translation and rotation.
struct SetLocal {
  int joint = 0;
  Vec3 translation{0};
  Quat rotation = kNoRotation;
};

using Adjustment = std::variant<Offset, Turn, Reach, Orient, Pin, SetLocal>;

}  // namespace posed
