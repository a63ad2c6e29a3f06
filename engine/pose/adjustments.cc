// Adjustments touch a few joints each, so they work on the local pose one joint at a time, and
// find what they need of model space by walking up the hierarchy.

#include <array>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/overloaded.h"
#include "engine/pose/steps.h"
#include "engine/pose/two_bone.h"

namespace posed {
namespace {

// The inverse of TransformDirection. Not finite if `space` is flat.
Vec3 DirectionWithin(const Affine& space, Vec3 v) {
  const Vec3 yz = glm::cross(space.y, space.z);
  return Vec3(glm::dot(v, yz), glm::dot(v, glm::cross(space.z, space.x)),
              glm::dot(v, glm::cross(space.x, space.y))) *
         (1 / glm::dot(space.x, yz));
}

Vec3 PointWithin(const Affine& space, Vec3 p) { return DirectionWithin(space, p - space.origin); }

// The same turn, as a child of `space` has to make it. Exact unless the space is unevenly scaled.
Quat TurnWithin(const Affine& space, Quat turn) {
  const Vec3 axis(turn.x, turn.y, turn.z);
  const Vec3 within(glm::dot(space.x, axis) / glm::length(space.x),
                    glm::dot(space.y, axis) / glm::length(space.y),
                    glm::dot(space.z, axis) / glm::length(space.z));
  const bool mirrored = glm::dot(space.x, glm::cross(space.y, space.z)) < 0;
  return {turn.w, mirrored ? -within : within};
}

// Reads and writes single joints. It refuses to write what is not a number, and that one rule
// covers every degenerate case.
class Joints {
 public:
  Joints(const Skeleton& skeleton, kernels::LocalPose pose)
      : skeleton_(skeleton), layout_(skeleton.layout()), pose_(pose) {}

  const Skeleton& skeleton() const { return skeleton_; }
  int Parent(int joint) const { return skeleton_.parents()[joint]; }

  Vec3 Translation(int joint) const {
    return Linear(layout_.translation_block(joint / kRowLanes), joint % kRowLanes);
  }

  Quat Rotation(int joint) const {
    const Row* rows = pose_.rows + joint / kRowLanes * kRotationRows;
    const int lane = joint % kRowLanes;
    return QuatXyzw(rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]);
  }

  Affine Local(int joint) const {
    const int group = joint / kRowLanes;
    return ToAffine(
        {Translation(joint), Rotation(joint),
         pose_.scaled ? Linear(layout_.scale_block(group), joint % kRowLanes) : Vec3(1)});
  }

  // In the space of `ancestor`, which may be the joint itself. kNoJoint stands for model space.
  Affine Within(int joint, int ancestor = kNoJoint) const {
    if (joint == ancestor) return {};
    Affine matrix = Local(joint);
    while ((joint = Parent(joint)) != ancestor) matrix = Local(joint) * matrix;
    return matrix;
  }

  // The model matrix of its parent. The last is remembered, since legs and arms come in pairs.
  const Affine& SpaceOf(int joint) {
    if (Parent(joint) != known_) known_matrix_ = Within(known_ = Parent(joint));
    return known_matrix_;
  }

  // Call this before changing a joint, unless SpaceOf was last asked about it or an ancestor.
  void Forget() {
    known_ = kNoJoint;
    known_matrix_ = {};
  }

  void SetTranslation(int joint, Vec3 translation) const {
    if (!(glm::dot(translation, translation) < 1e30F)) return;
    Row* rows = pose_.rows + layout_.first_row(layout_.translation_block(joint / kRowLanes));
    for (int i = 0; i < kLinearRows; ++i) rows[i][joint % kRowLanes] = translation[i];
  }

  void SetRotation(int joint, Quat rotation) const {
    const float squared = glm::dot(rotation, rotation);
    if (!(squared > 1e-12F && squared < 1e30F)) return;
    rotation *= 1 / std::sqrt(squared);
    Row* rows = pose_.rows + joint / kRowLanes * kRotationRows;
    for (int i = 0; i < kRotationRows; ++i) rows[i][joint % kRowLanes] = rotation[i];
  }

  // `turn` is in the space of the joint's parent.
  void Rotate(int joint, Quat turn) const { SetRotation(joint, turn * Rotation(joint)); }

 private:
  Vec3 Linear(int block, int lane) const {
    const Row* rows = pose_.rows + layout_.first_row(block);
    return {rows[0][lane], rows[1][lane], rows[2][lane]};
  }

  const Skeleton& skeleton_;
  const PoseLayout layout_;
  kernels::LocalPose pose_;
  int known_ = kNoJoint;
  Affine known_matrix_;
};

void Make(const Offset& offset, Joints& joints) {
  const Vec3 by = DirectionWithin(joints.SpaceOf(offset.joint), offset.by);
  joints.SetTranslation(offset.joint, joints.Translation(offset.joint) + by);
}

void Make(const Turn& turn, Joints& joints) {
  joints.Rotate(turn.joint, TurnWithin(joints.SpaceOf(turn.joint), turn.by));
}

void Make(const Orient& orient, Joints& joints) {
  const Affine& parent = joints.SpaceOf(orient.joint);
  const Quat now = Decompose(parent * joints.Local(orient.joint)).rotation;
  Quat turn = orient.rotation * glm::conjugate(now);
  if (orient.weight < 1) turn = Slerp(kNoRotation, turn, orient.weight);
  joints.Rotate(orient.joint, TurnWithin(parent, turn));
}

void Make(const SetLocal& set, Joints& joints) {
  joints.Forget();
  joints.SetTranslation(set.joint, set.translation);
  joints.SetRotation(set.joint, set.rotation);
}

// How the chain is bent at rest, in the space of its upper joint.
Vec3 HingeAtRest(const Skeleton& skeleton, const Chain& chain) {
  const std::span<const Affine> rest = skeleton.rest_model();
  const Vec3 mid = PointWithin(rest[chain.upper], rest[chain.mid].origin);
  const Vec3 end = PointWithin(rest[chain.upper], rest[chain.end].origin);
  const Vec3 hinge = glm::cross(mid, end - mid);
  return glm::length(hinge) > 1e-3F * glm::dot(mid, mid) ? hinge : Vec3(0);
}

// It solves in the space of the upper joint's parent, so no scale above the chain can upset it.
void Make(const Reach& reach, Joints& joints) {
  const auto [upper, mid, end] = reach.chain;
  const Affine& space = joints.SpaceOf(upper);
  const Affine above_mid = joints.Within(joints.Parent(mid), joints.Parent(upper));
  const Affine below_mid = joints.Within(joints.Parent(end), joints.Parent(mid));
  TwoBones bones{joints.Translation(upper), TransformPoint(above_mid, joints.Translation(mid)),
                 TransformPoint(above_mid, TransformPoint(below_mid, joints.Translation(end)))};
  if (bones.straight()) {
    const Affine local = joints.Local(upper);
    const float handedness = glm::dot(local.x, glm::cross(local.y, local.z)) < 0 ? -1 : 1;
    bones.hinge =
        TransformDirection(local, HingeAtRest(joints.skeleton(), reach.chain)) * handedness;
  }
  const Vec3 target =
      PointWithin(space, reach.target) * reach.weight + bones.end * (1 - reach.weight);
  if (!IsFinite(target)) return;
  const TwoBoneTurns turns = SolveTwoBones(
      bones, target, reach.has_pole ? std::optional(PointWithin(space, reach.pole)) : std::nullopt,
      reach.weight);
  joints.Rotate(mid, TurnWithin(above_mid, turns.mid));
  joints.Rotate(upper, turns.upper);
}

// Takes the run of pins at the front of `adjustments`, and returns its length.
size_t MakePins(std::span<const Adjustment> adjustments, Joints& joints) {
  std::array<SetLocal, Pin::kMaxRun> before;
  size_t count = 0;
  for (; count < std::min(adjustments.size(), before.size()); ++count) {
    const Pin* pin = std::get_if<Pin>(&adjustments[count]);
    if (pin == nullptr) break;
    const int joint = pin->joint;
    before[count] = {joint, joints.Translation(joint), Normalize(joints.Rotation(joint))};
    joints.SetTranslation(joint, PointWithin(joints.SpaceOf(joint), pin->position));
    Make(Orient{joint, pin->rotation}, joints);
  }
  for (size_t i = 0; i < count; ++i) {
    const auto [joint, translation, rotation] = before[i];
    const float weight = std::get<Pin>(adjustments[i]).weight;
    if (weight == 1) continue;
    Make(SetLocal{joint, translation + (joints.Translation(joint) - translation) * weight,
                  Nlerp(rotation, Normalize(joints.Rotation(joint)), weight)},
         joints);
  }
  return count;
}

}  // namespace

void RunAdjustments(const Recipe& recipe, kernels::LocalPose pose) {
  Joints joints(*recipe.skeleton, pose);
  for (std::span<const Adjustment> left = recipe.adjustments; !left.empty();) {
    const Overloaded make{
        [&](const Pin&) { return MakePins(left, joints); },
        [&](const auto& adjustment) {
          Make(adjustment, joints);
          return size_t{1};
        },
    };
    left = left.subspan(std::visit(make, left.front()));
  }
}

}  // namespace posed
