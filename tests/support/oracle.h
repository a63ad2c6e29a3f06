// A plain evaluator over the source form of clips: the oracle of the tests and the baseline of the
// benchmarks. It follows the written rules in doubles and with libm, and shares no arithmetic with
// the engine.

#pragma once

#include <span>
#include <vector>

#include <glm/mat4x4.hpp>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed::oracle {

struct LocalTransform {
  DVec3 translation;
  DQuat rotation;
  DVec3 scale;
};

struct Pose {
  std::vector<LocalTransform> joints;
  std::vector<double> curves;
};

// A clip with its tracks looked up by path. The clip must outlive it.
class BoundClip {
 public:
  BoundClip(const Skeleton& skeleton, const Clip& clip);

  // Null where the clip does not drive the channel.
  const Track* track(int joint, Channel channel) const {
    return tracks_[joint * 4 + static_cast<int>(channel)];
  }

 private:
  std::vector<const Track*> tracks_;
};

struct Input {
  const BoundClip* clip;
  double seconds;
  double weight = 1;
};

// The mixer's rule.
Pose Mix(const Skeleton& skeleton, std::span<const Input> inputs);

Pose Rest(const Skeleton& skeleton);

// The same, with `base` in place of the rest pose. `mask` is empty, or multiplies the weights joint
// by joint.
Pose MixOver(const Skeleton& skeleton, Pose base, std::span<const Input> inputs,
             std::span<const double> mask);

// One clip at full weight.
Pose Sample(const Skeleton& skeleton, const Clip& clip, double seconds);

std::vector<glm::dmat4> ToModel(const Skeleton& skeleton, const Pose& pose);

// The largest distance between the two poses, at each joint and at points 5% of the rig's size
// along its axes, as a fraction of that size. Infinite if `got` holds NaN.
double PoseError(const Skeleton& skeleton, std::span<const glm::dmat4> want,
                 std::span<const Affine> got);

// What baking promises for PoseError.
inline constexpr double kBakingBound = 0.00025;

}  // namespace posed::oracle
