// The mannequin's skeleton, and the rig that poses it from a few controls. Lengths are in metres
// and angles in degrees. The mannequin faces +Z, and its left is +X.

#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "engine/asset/skeleton.h"
#include "engine/core/math.h"

namespace posed::demo {

// The body's joints. The cape's follow them, and no clip moves those.
inline constexpr int kJointCount = 25;
inline constexpr int kRootJoint = 0;
inline constexpr int kHipsJoint = 1;

enum Side : uint8_t { kLeft, kRight };
inline constexpr std::array kSides{kLeft, kRight};

// The sign of X on that side of the body.
constexpr double Outward(Side side) { return side == kLeft ? 1 : -1; }

// Points of a flat foot, from its ankle.
inline constexpr DVec3 kHeel{0, -0.08, -0.06};  // The back of the sole.
inline constexpr DVec3 kBall{0, -0.06, 0.14};   // The toe joint.

struct Placement {
  DVec3 position{0};
  double yaw = 0;  // To the left.

  bool operator==(const Placement&) const = default;
};

// A placement given in the space of `parent`, in the space that `parent` is given in.
Placement operator*(const Placement& parent, const Placement& child);

// Applied as roll, then pitch, then yaw.
struct Angles {
  double pitch = 0;  // Bows forward.
  double yaw = 0;    // Turns to the left.
  double roll = 0;   // Raises the left side.
};

DQuat ToRotation(const Angles& angles);

// From hanging straight with the palm inward. The same numbers on both sides make a mirror image.
struct Arm {
  double shrug = 0;   // The shoulder, up.
  double reach = 0;   // The shoulder, forward.
  double twist = 0;   // The upper arm: outward about its length,
  double spread = 0;  // then away from the body,
  double swing = 0;   // then forward,
  double sweep = 0;   // then about the spine, from the side to the front.
  double elbow = 0;
  double wrist = 0;  // Towards the palm.
  double grip = 0;   // The fingers, towards the palm.
};

// How the mannequin stands. The print is the left foot's.
inline constexpr Arm kHangingArm{
    .twist = -8, .spread = 7, .swing = -2, .elbow = 16, .wrist = 4, .grip = 25};
inline constexpr Placement kStandingPrint{{0.12, 0, -0.03}, 8};

// In the world, so that a foot stays where it is put however the root moves.
struct Foot {
  DVec3 ankle{0};
  double yaw = 0;
  double pitch = 0;  // Raises the heel.
};

struct Controls {
  Placement root{};
  DVec3 shift{0};  // Of the hips from rest. This and the three below are in the root's space.
  Angles hips{};
  Angles chest{};
  Angles head{};
  std::array<Arm, 2> arms{};
  std::array<Foot, 2> feet{};
};

// What the rig moves. Everything else stays at rest.
struct LocalPose {
  Vec3 root_translation{0};
  Vec3 hips_translation{0};
  std::array<Quat, kJointCount> rotations{};
};

std::shared_ptr<const Skeleton> MakeSkeleton();

// The ankles go exactly where they are told. The hips sink if a knee would otherwise lock, and
// the toes bend against the ground.
LocalPose Solve(const Controls& controls);

}  // namespace posed::demo
