#include "tests/support/recipe_oracle.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/overloaded.h"
#include "engine/pose/gap.h"
#include "engine/pose/mask.h"

namespace posed::oracle {
namespace {

Pose FromRows(const Skeleton& skeleton, std::span<const Row> rows) {
  Pose pose;
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    const Transform local = skeleton.layout().Get(rows, joint);
    pose.joints.push_back({local.translation, DQuat(local.rotation), local.scale});
  }
  for (int i = 0; i < skeleton.curve_count(); ++i) {
    pose.curves.push_back(skeleton.layout().GetCurve(rows, i));
  }
  return pose;
}

Pose NoChange(const Skeleton& skeleton) {
  return {std::vector(skeleton.joint_count(), LocalTransform{DVec3(0), {1, 0, 0, 0}, DVec3(0)}),
          std::vector<double>(skeleton.curve_count())};
}

DQuat Between(DQuat a, DQuat b, double t) {
  return glm::normalize(a * (1 - t) + b * (glm::dot(a, b) < 0 ? -t : t));
}

void Add(const Pose& more, const Pose& less, Pose& pose) {
  for (size_t i = 0; i < pose.joints.size(); ++i) {
    pose.joints[i].translation += more.joints[i].translation - less.joints[i].translation;
    pose.joints[i].rotation *= glm::inverse(less.joints[i].rotation) * more.joints[i].rotation;
    pose.joints[i].scale += more.joints[i].scale - less.joints[i].scale;
  }
  for (size_t i = 0; i < pose.curves.size(); ++i) pose.curves[i] += more.curves[i] - less.curves[i];
}

void MoveTowards(const Pose& other, double t, Pose& pose) {
  for (size_t i = 0; i < pose.joints.size(); ++i) {
    LocalTransform& joint = pose.joints[i];
    joint = {glm::mix(joint.translation, other.joints[i].translation, t),
             Between(joint.rotation, other.joints[i].rotation, t),
             glm::mix(joint.scale, other.joints[i].scale, t)};
  }
  for (size_t i = 0; i < pose.curves.size(); ++i) {
    pose.curves[i] = std::lerp(pose.curves[i], other.curves[i], t);
  }
}

void AddGap(const Skeleton& skeleton, const Settle& settle, Pose& pose) {
  const int groups = skeleton.layout().groups();
  for (const Gap::Part& part : settle.gap->parts()) {
    const auto block = static_cast<int>(part.block);
    const auto left = [&](int row, int lane) {
      return 1.0 * part.rows[row][lane] * part.size_unit * settle.place +
             1.0 * part.rows[row + 3][lane] * part.velocity_unit * settle.pace;
    };
    for (int n = 0; block >= 3 * groups && n < kCurvesPerBlock; ++n) {
      const int curve = (block - 3 * groups) * kCurvesPerBlock + n;
      if (curve < skeleton.curve_count()) pose.curves[curve] += left(n / kRowLanes, n % kRowLanes);
    }
    for (int lane = 0; block < 3 * groups && lane < kRowLanes; ++lane) {
      const int index = block % groups * kRowLanes + lane;
      const DVec3 gap(left(0, lane), left(1, lane), left(2, lane));
      if (index >= skeleton.joint_count() || gap == DVec3(0)) continue;
      LocalTransform& joint = pose.joints[index];
      if (block >= groups) {
        (block < 2 * groups ? joint.translation : joint.scale) += gap;
      } else {
        const double angle = 4 * std::atan(glm::length(gap));
        joint.rotation = glm::angleAxis(angle, glm::normalize(gap)) * joint.rotation;
      }
    }
  }
}

// Does everything in model space, and computes all of that anew whenever it needs any.
class Puppet {
 public:
  Puppet(const Skeleton& skeleton, Pose& pose) : skeleton_(skeleton), pose_(pose) {}

  DVec3 Position(int joint) const { return ToModel(skeleton_, pose_)[joint][3]; }

  DQuat Rotation(int joint) const {
    return joint == kNoJoint ? DQuat(1, 0, 0, 0)
                             : Rotation(skeleton_.parents()[joint]) * pose_.joints[joint].rotation;
  }

  void MoveTo(int joint, DVec3 position) const {
    const int parent = skeleton_.parents()[joint];
    const glm::dmat4 space = parent == kNoJoint ? glm::dmat4(1) : ToModel(skeleton_, pose_)[parent];
    pose_.joints[joint].translation = glm::inverse(space) * glm::dvec4(position, 1);
  }

  void TurnTo(int joint, DQuat rotation) const {
    pose_.joints[joint].rotation = glm::inverse(Rotation(skeleton_.parents()[joint])) * rotation;
  }

  void TurnBy(int joint, double angle, DVec3 axis) const {
    if (glm::length(axis) < 1e-12) return;
    TurnTo(joint, glm::angleAxis(angle, glm::normalize(axis)) * Rotation(joint));
  }

  void Solve(const Reach& reach) const {
    const auto [upper, mid, end] = reach.chain;
    const DVec3 root = Position(upper);
    const DVec3 a = Position(mid) - root;
    const DVec3 b = Position(end) - Position(mid);
    const DVec3 goal = glm::mix(Position(end), DVec3(reach.target), reach.weight) - root;
    const double cosine = (glm::dot(goal, goal) - glm::dot(a, a) - glm::dot(b, b)) /
                          (2 * glm::length(a) * glm::length(b));
    const DQuat before = Rotation(upper);
    TurnBy(mid, std::acos(std::clamp(cosine, -1.0, 1.0)) - Angle(a, b), glm::cross(a, b));
    const DVec3 line = Position(end) - root;
    TurnBy(upper, Angle(line, goal), glm::cross(line, goal));
    if (!reach.has_pole) return;
    // The plane of the bones is to become the plane of the goal and the pole.
    const DVec3 is = Rotation(upper) * glm::inverse(before) * glm::cross(a, b);
    const DVec3 wanted = glm::cross(DVec3(reach.pole) - root, goal);
    const double sign = glm::dot(glm::cross(is, wanted), goal) < 0 ? -1 : 1;
    const DQuat roll = glm::angleAxis(sign * Angle(is, wanted), glm::normalize(goal));
    TurnTo(upper, Between(DQuat(1, 0, 0, 0), roll, reach.weight) * Rotation(upper));
  }

 private:
  static double Angle(DVec3 a, DVec3 b) {
    return std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
  }

  const Skeleton& skeleton_;
  Pose& pose_;
};

void Adjust(const Recipe& recipe, Pose& pose) {
  const Puppet puppet(*recipe.skeleton, pose);
  // The pose under the pins so far, in full. It is that of the first, as long as they are in a run.
  Pose pinned;
  const Overloaded make{
      [&](const Offset& o) { puppet.MoveTo(o.joint, puppet.Position(o.joint) + DVec3(o.by)); },
      [&](const Turn& t) { puppet.TurnTo(t.joint, DQuat(t.by) * puppet.Rotation(t.joint)); },
      [&](const Reach& reach) { puppet.Solve(reach); },
      [&](const Orient& o) {
        puppet.TurnTo(o.joint,
                      glm::slerp(puppet.Rotation(o.joint), DQuat(o.rotation), 1.0 * o.weight));
      },
      [&](const Pin& pin) {
        if (pinned.joints.empty()) pinned = pose;
        const Puppet full(*recipe.skeleton, pinned);
        full.MoveTo(pin.joint, pin.position);
        full.TurnTo(pin.joint, DQuat(pin.rotation));
        LocalTransform& joint = pose.joints[pin.joint];
        joint.translation =
            glm::mix(joint.translation, pinned.joints[pin.joint].translation, pin.weight);
        joint.rotation = Between(joint.rotation, pinned.joints[pin.joint].rotation, pin.weight);
      },
      [&](const SetLocal& set) {
        pose.joints[set.joint].translation = set.translation;
        pose.joints[set.joint].rotation = set.rotation;
      },
  };
  for (const Adjustment& adjustment : recipe.adjustments) {
    if (!std::holds_alternative<Pin>(adjustment)) pinned = {};
    std::visit(make, adjustment);
  }
}

}  // namespace

Pose Evaluate(const Recipe& recipe, const Sources& sources) {
  const Skeleton& skeleton = *recipe.skeleton;
  std::span<const posed::Sample> samples = recipe.samples;
  std::vector<Pose> stack;
  const auto pop = [&] {
    Pose top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  const auto mix = [&](const posed::Mix& step) {
    std::vector<BoundClip> clips;
    std::vector<Input> inputs;
    clips.reserve(step.count);
    for (const posed::Sample& sample : samples.first(step.count)) {
      inputs.push_back({&clips.emplace_back(skeleton, *sources.at(sample.clip)),
                        sample.time.seconds(), sample.weight.value()});
    }
    samples = samples.subspan(step.count);
    std::vector<double> mask(step.mask != nullptr ? skeleton.joint_count() : 0);
    for (size_t i = 0; i < mask.size(); ++i) mask[i] = step.mask->weight(static_cast<int>(i));
    using enum posed::Mix::Base;
    Pose base = step.base == kTop    ? pop()
                : step.base == kRest ? Rest(skeleton)
                                     : NoChange(skeleton);
    stack.push_back(MixOver(skeleton, std::move(base), inputs, mask));
  };
  const Overloaded run{
      mix,
      [&](const Hold& hold) { stack.push_back(FromRows(skeleton, hold.pose->rows)); },
      [&](const AddDifference& add) {
        const Pose more = pop();
        Add(more, add.reference ? FromRows(skeleton, add.reference->rows) : NoChange(skeleton),
            stack.back());
      },
      [&](const BlendTowards& blend) {
        const Pose other = pop();
        MoveTowards(other, blend.weight.value(), stack.back());
      },
      [&](const Settle& settle) { AddGap(skeleton, settle, stack.back()); },
      [&](const Shift& shift) {
        for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
          if (skeleton.parents()[joint] == kNoJoint)
            stack.back().joints[joint].translation += shift.by;
        }
      },
  };
  for (const Step& step : recipe.steps) std::visit(run, step);
  Pose pose = pop();
  Adjust(recipe, pose);
  return pose;
}

}  // namespace posed::oracle
