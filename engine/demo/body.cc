#include "engine/demo/body.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/trig.h"
#include "engine/demo/spline.h"

namespace posed::demo {
namespace {

enum TrunkJoint : uint8_t { kSpine = kHipsJoint + 1, kChest, kNeck, kHead, kHeadTop };
enum ArmJoint : uint8_t { kShoulder, kUpperArm, kForearm, kHand, kFingers };
enum LegJoint : uint8_t { kThigh, kShin, kFoot, kToe };

constexpr double kHipsHeight = 0.98;
constexpr DVec3 kLeftSocket{0.09, -0.05, 0};  // Of the thigh, from the hips.
constexpr double kThighLength = 0.43;
constexpr double kShinLength = 0.42;

// From socket to ankle with the knee bent by 8 degrees. Any straighter, and the slightest change
// of reach makes it pop.
constexpr double kLongestReach = 0.848;

struct Bone {
  std::string_view name;
  DVec3 offset;  // From the bone before it, on the left side.
};

constexpr std::array<Bone, 7> kTrunk{{{"root", {0, 0, 0}},
                                      {"hips", {0, kHipsHeight, 0}},
                                      {"spine", {0, 0.11, 0}},
                                      {"chest", {0, 0.18, 0}},
                                      {"neck", {0, 0.22, 0}},
                                      {"head", {0, 0.08, 0.01}},
                                      {"head_top", {0, 0.18, 0}}}};
constexpr std::array<Bone, 5> kArm{{{"shoulder", {0.04, 0.17, 0}},
                                    {"upper_arm", {0.145, -0.01, 0}},
                                    {"forearm", {0, -0.3, 0}},
                                    {"hand", {0, -0.26, 0}},
                                    {"fingers", {0, -0.095, 0}}}};
constexpr std::array<Bone, 4> kLeg{{{"thigh", kLeftSocket},
                                    {"shin", {0, -kThighLength, 0}},
                                    {"foot", {0, -kShinLength, 0}},
                                    {"toe", kBall}}};
static_assert(kTrunk.size() + 2 * (kArm.size() + kLeg.size()) == kJointCount);

// The cape's left edge, down from the chest. It flares, so that at rest it is clear of the body.
constexpr std::array<DVec3, 4> kCapeEdge{
    {{0.15, 0.17, -0.1}, {0.04, -0.29, -0.04}, {0.03, -0.29, -0.02}, {0.03, -0.29, -0.02}}};
constexpr double kCapeBulge = 0.04;  // How far its middle is behind its edges.

constexpr size_t FirstOfArm(Side side) { return kTrunk.size() + side * kArm.size(); }
constexpr size_t FirstOfLeg(Side side) {
  return kTrunk.size() + 2 * kArm.size() + side * kLeg.size();
}

DVec3 OnSide(Side side, DVec3 left) { return {left.x * Outward(side), left.y, left.z}; }

DQuat About(Vec3 axis, double degrees) { return DQuat(AxisAngle(axis, Radians(degrees))); }

Quat Relative(const DQuat& parent, const DQuat& child) {
  return Normalize(Quat(glm::conjugate(parent) * child));
}

// The smaller of the two, with the corner rounded off where they are within `width`.
double SmoothMin(double a, double b, double width) {
  const double overlap = std::max(width - std::abs(a - b), 0.0);
  return std::min(a, b) - overlap * overlap / (4 * width);
}

// The angle between sides `a` and `b` of a triangle.
double Corner(double a, double b, double opposite) {
  return Degrees(Acos((a * a + b * b - opposite * opposite) / (2 * a * b)));
}

// Two joints take half of the turn each.
void Bend(const DQuat& from, const DQuat& to, Quat& lower, Quat& upper) {
  lower = upper = Nlerp(kNoRotation, Relative(from, to), 0.5F);
}

void PoseArm(const Arm& arm, Side side, std::span<Quat> joints) {
  const double out = Outward(side);
  joints[kShoulder] = Quat(ToRotation({.yaw = -out * arm.reach, .roll = out * arm.shrug}));
  joints[kUpperArm] = Quat(ToRotation({-arm.swing, -out * arm.sweep, out * arm.spread}) *
                           About(kAxisY, out * arm.twist));
  joints[kForearm] = Quat(About(kAxisX, -arm.elbow));
  joints[kHand] = Quat(About(kAxisZ, -out * arm.wrist));
  joints[kFingers] = Quat(About(kAxisZ, -out * arm.grip));
}

// `span` leads from the socket to the ankle. It and `hips` are in the world.
void PoseLeg(const Foot& foot, DVec3 span, const DQuat& hips, std::span<Quat> joints) {
  // The knee points the way the foot does.
  const DVec3 up = -glm::normalize(span);
  const DVec3 forward = glm::normalize(glm::cross(About(kAxisY, foot.yaw) * DVec3(kAxisX), up));
  const DQuat straight = glm::quat_cast(glm::dmat3(glm::cross(up, forward), up, forward));

  const double reach = glm::length(span);
  const DQuat thigh = straight * About(kAxisX, -Corner(kThighLength, reach, kShinLength));
  const DQuat knee = About(kAxisX, 180 - Corner(kThighLength, kShinLength, reach));
  const DQuat sole = ToRotation({foot.pitch, foot.yaw});
  joints[kThigh] = Relative(hips, thigh);
  joints[kShin] = Quat(knee);
  joints[kFoot] = Relative(thigh * knee, sole);

  // Toes lie flat under a raised heel, and straighten as the foot rises clear.
  constexpr double kClear = 0.15;
  const double height = (foot.ankle + sole * kBall).y - (kBall.y - kHeel.y);
  const double bend = std::max(foot.pitch, 0.0) * (1 - Ease(height / kClear));
  joints[kToe] = Quat(About(kAxisX, -bend));
}

// How far a socket can rise before its leg is at its longest. Negative if it has to sink.
double Headroom(DVec3 span) {
  const double across = span.x * span.x + span.z * span.z;
  return span.y + std::sqrt(std::max(kLongestReach * kLongestReach - across, 0.0));
}

}  // namespace

Placement operator*(const Placement& parent, const Placement& child) {
  return {parent.position + About(kAxisY, parent.yaw) * child.position, parent.yaw + child.yaw};
}

DQuat ToRotation(const Angles& angles) {
  return About(kAxisY, angles.yaw) * About(kAxisX, angles.pitch) * About(kAxisZ, angles.roll);
}

std::shared_ptr<const Skeleton> MakeSkeleton() {
  std::vector<Joint> joints;
  const auto add_chain = [&](std::span<const Bone> bones, int parent, Side side,
                             const char* suffix) {
    for (const Bone& bone : bones) {
      joints.push_back(
          {std::string(bone.name) + suffix, parent, {Vec3(OnSide(side, bone.offset))}});
      parent = static_cast<int>(joints.size()) - 1;
    }
  };
  add_chain(kTrunk, kNoJoint, kLeft, "");
  add_chain(kArm, kChest, kLeft, "_l");
  add_chain(kArm, kChest, kRight, "_r");
  add_chain(kLeg, kHipsJoint, kLeft, "_l");
  add_chain(kLeg, kHipsJoint, kRight, "_r");
  for (const auto& [prefix, across] : {std::pair("cape_l_", 1), {"cape_m_", 0}, {"cape_r_", -1}}) {
    for (size_t row = 0; row < kCapeEdge.size(); ++row) {
      DVec3 offset = kCapeEdge[row] * DVec3(across, 1, 1);
      if (row == 0 && across == 0) offset.z -= kCapeBulge;
      const int parent = row == 0 ? int{kChest} : static_cast<int>(joints.size()) - 1;
      joints.push_back({prefix + std::to_string(row), parent, {Vec3(offset)}});
    }
  }
  return *Skeleton::Create({"mannequin", std::move(joints)});
}

LocalPose Solve(const Controls& controls) {
  const DQuat root = About(kAxisY, controls.root.yaw);
  const DQuat hips = ToRotation(controls.hips);
  const DQuat chest = ToRotation(controls.chest);
  DVec3 centre = kTrunk[kHipsJoint].offset + controls.shift;

  const auto leg_span = [&](Side side) {
    const DVec3 socket = centre + hips * OnSide(side, kLeftSocket);
    return controls.feet[side].ankle - (controls.root.position + root * socket);
  };
  constexpr double kSoftness = 0.008;
  centre.y += SmoothMin(
      0, SmoothMin(Headroom(leg_span(kLeft)), Headroom(leg_span(kRight)), kSoftness), kSoftness);

  LocalPose pose{Vec3(controls.root.position), Vec3(centre)};
  const std::span<Quat> joints(pose.rotations);
  joints[kRootJoint] = Quat(root);
  joints[kHipsJoint] = Quat(hips);
  joints[kHeadTop] = kNoRotation;
  Bend(hips, chest, joints[kSpine], joints[kChest]);
  Bend(chest, ToRotation(controls.head), joints[kNeck], joints[kHead]);
  for (const Side side : kSides) {
    PoseArm(controls.arms[side], side, joints.subspan(FirstOfArm(side)));
    PoseLeg(controls.feet[side], leg_span(side), root * hips, joints.subspan(FirstOfLeg(side)));
  }
  return pose;
}

}  // namespace posed::demo
