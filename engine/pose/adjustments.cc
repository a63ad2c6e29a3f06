// Adjustments touch a few joints each, so they work on the local pose one joint at a time, and
// find what they need of model space by walking up the hierarchy. IK is dear enough to have a
// kernel.

#include <algorithm>
#include <array>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/overloaded.h"
#include "engine/pose/steps.h"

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

  // The model matrix of its parent.
  Affine SpaceOf(int joint) const {
    Affine matrix;
    while ((joint = skeleton_.parents()[joint]) != kNoJoint) matrix = Local(joint) * matrix;
    return matrix;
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
};

void Make(const Offset& offset, const Joints& joints) {
  const Vec3 by = DirectionWithin(joints.SpaceOf(offset.joint), offset.by);
  joints.SetTranslation(offset.joint, joints.Translation(offset.joint) + by);
}

void Make(const Turn& turn, const Joints& joints) {
  joints.Rotate(turn.joint, TurnWithin(joints.SpaceOf(turn.joint), turn.by));
}

void Make(const Orient& orient, const Joints& joints) {
  const Affine parent = joints.SpaceOf(orient.joint);
  const Quat now = Decompose(parent * joints.Local(orient.joint)).rotation;
  Quat turn = orient.rotation * glm::conjugate(now);
  if (orient.weight < 1) turn = Slerp(kNoRotation, turn, orient.weight);
  joints.Rotate(orient.joint, TurnWithin(parent, turn));
}

void Make(const SetLocal& set, const Joints& joints) {
  joints.SetTranslation(set.joint, set.translation);
  joints.SetRotation(set.joint, set.rotation);
}

// Takes the run of pins at the front of `adjustments`, and returns its length.
size_t MakePins(std::span<const Adjustment> adjustments, const Joints& joints) {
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

// Makes those at the front of `left` up to the first Reach, which it takes too and returns.
const Reach* MakeUntilReach(std::span<const Adjustment>& left, const Joints& joints) {
  const Reach* found = nullptr;
  const Overloaded make{
      [&](const Reach& reach) {
        found = &reach;
        return size_t{1};
      },
      [&](const Pin&) { return MakePins(left, joints); },
      [&](const auto& adjustment) {
        Make(adjustment, joints);
        return size_t{1};
      },
  };
  while (found == nullptr && !left.empty()) left = left.subspan(std::visit(make, left.front()));
  return found;
}

// Solves them together, as far as they have the same chain.
void Solve(const Skeleton& skeleton, std::span<kernels::Reaching> actors) {
  while (!actors.empty()) {
    const Chain chain = actors.front().reach->chain;
    const auto others = std::ranges::partition(
        actors, [&](const kernels::Reaching& actor) { return actor.reach->chain == chain; });
    kernels::SolveReaches(skeleton, {actors.begin(), others.begin()});
    actors = others;
  }
}

}  // namespace

void RunAdjustments(std::span<const Recipe> recipes, std::span<const kernels::LocalPose> poses) {
  const Skeleton& skeleton = *recipes.front().skeleton;
  std::array<std::span<const Adjustment>, kernels::kBatch> left;
  std::ranges::transform(recipes, left.begin(), &Recipe::adjustments);
  std::array<kernels::Reaching, kernels::kBatch> reaching;
  for (;;) {
    size_t count = 0;
    for (size_t i = 0; i < recipes.size(); ++i) {
      const Reach* reach = MakeUntilReach(left[i], Joints(skeleton, poses[i]));
      if (reach != nullptr) reaching[count++] = {reach, poses[i]};
    }
    if (count == 0) return;
    Solve(skeleton, std::span(reaching).first(count));
  }
}

}  // namespace posed
