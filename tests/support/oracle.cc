#include "tests/support/oracle.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

namespace posed::oracle {
namespace {

struct Interval {
  size_t from, to;
  double fraction;
};

Interval FindInterval(const Track& track, double seconds) {
  const std::vector<double>& times = track.times;
  if (seconds <= times.front()) return {0, 0, 0};
  if (seconds >= times.back()) return {times.size() - 1, times.size() - 1, 0};
  const size_t to = std::ranges::upper_bound(times, seconds) - times.begin();
  if (track.interpolation == Interpolation::kStep) return {to - 1, to - 1, 0};
  return {to - 1, to, (seconds - times[to - 1]) / (times[to] - times[to - 1])};
}

double Component(const Track& track, const Interval& at, int i) {
  const double a = track.value(at.from)[i];
  const double b = track.value(at.to)[i];
  const double t = at.fraction;
  if (track.interpolation != Interpolation::kCubic) return a * (1 - t) + b * t;
  const double span = track.times[at.to] - track.times[at.from];
  const double out_tangent = track.values[(at.from * 3 + 2) * track.width + i];
  const double in_tangent = track.values[at.to * 3 * track.width + i];
  return (2 * t * t * t - 3 * t * t + 1) * a + span * (t * t * t - 2 * t * t + t) * out_tangent +
         (-2 * t * t * t + 3 * t * t) * b + span * (t * t * t - t * t) * in_tangent;
}

DVec3 VectorAt(const Track& track, double seconds) {
  const Interval at = FindInterval(track, seconds);
  return {Component(track, at, 0), Component(track, at, 1), Component(track, at, 2)};
}

DQuat RotationAt(const Track& track, double seconds) {
  const Interval at = FindInterval(track, seconds);
  const auto read = [&](const Interval& where) {
    return DQuat(Component(track, where, 3), Component(track, where, 0), Component(track, where, 1),
                 Component(track, where, 2));
  };
  if (track.interpolation == Interpolation::kCubic) return glm::normalize(read(at));
  const DQuat a = read({at.from, at.from, 0});
  const DQuat b = read({at.to, at.to, 0});
  if (track.interpolation == Interpolation::kNormalized) {
    return glm::normalize(a * (1 - at.fraction) + (glm::dot(a, b) < 0 ? -b : b) * at.fraction);
  }
  return glm::normalize(glm::slerp(glm::normalize(a), glm::normalize(b), at.fraction));
}

// Rest, plus the weighted differences from rest. `read` gives no value for a clip that has none.
template <typename T, typename Read>
T MixLinear(T rest, std::span<const Input> inputs, double share, Read read) {
  T sum(0);
  double total = 0;
  for (const Input& input : inputs) {
    if (const std::optional<T> value = read(input)) {
      sum += (*value - rest) * input.weight;
      total += input.weight;
    }
  }
  return rest + sum * share / std::max(total, 1.0);
}

DVec3 MixVector(DVec3 rest, std::span<const Input> inputs, double share, int joint,
                Channel channel) {
  return MixLinear(rest, inputs, share, [&](const Input& input) {
    const Track* track = input.clip->track(joint, channel);
    return track != nullptr ? std::optional(VectorAt(*track, input.seconds)) : std::nullopt;
  });
}

DQuat MixRotation(DQuat rest, std::span<const Input> inputs, double share, int joint) {
  DQuat sum(0, 0, 0, 0);
  double total = 0;
  const auto add = [&](const DQuat& q, double weight) {
    sum += q * (glm::dot(sum, q) < 0 ? -weight : weight);
    total += weight;
  };
  for (const Input& input : inputs) {
    if (const Track* track = input.clip->track(joint, Channel::kRotation)) {
      add(RotationAt(*track, input.seconds), input.weight * share);
    }
  }
  if (total < 1) add(rest, 1 - total);
  return glm::normalize(sum);
}

}  // namespace

BoundClip::BoundClip(const Skeleton& skeleton, const Clip& clip)
    : tracks_(skeleton.joints().size() * 4) {
  for (const Track& track : clip.tracks) {
    const std::optional<int> joint = skeleton.FindPath(track.target.path);
    if (joint && !track.times.empty()) {
      tracks_[*joint * 4 + static_cast<int>(track.channel)] = &track;
    }
  }
}

Pose Rest(const Skeleton& skeleton) {
  Pose pose;
  pose.joints.reserve(skeleton.joints().size());
  for (const Joint& joint : skeleton.joints()) {
    pose.joints.push_back({joint.rest.translation, DQuat(joint.rest.rotation), joint.rest.scale});
  }
  for (const Curve& curve : skeleton.curves()) pose.curves.push_back(curve.rest);
  return pose;
}

Pose Mix(const Skeleton& skeleton, std::span<const Input> inputs) {
  return MixOver(skeleton, Rest(skeleton), inputs, {});
}

Pose MixOver(const Skeleton& skeleton, Pose base, std::span<const Input> inputs,
             std::span<const double> mask) {
  const auto share = [&](int joint) { return mask.empty() ? 1 : mask[joint]; };
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    LocalTransform& local = base.joints[joint];
    local = {MixVector(local.translation, inputs, share(joint), joint, Channel::kTranslation),
             MixRotation(local.rotation, inputs, share(joint), joint),
             MixVector(local.scale, inputs, share(joint), joint, Channel::kScale)};
  }
  for (int index = 0; index < skeleton.curve_count(); ++index) {
    const Curve& curve = skeleton.curves()[index];
    const int component = index - skeleton.curves_of(curve.joint).first;
    base.curves[index] =
        MixLinear(base.curves[index], inputs, share(curve.joint),
                  [&](const Input& input) -> std::optional<double> {
                    const Track* track = input.clip->track(curve.joint, Channel::kCurves);
                    if (track == nullptr || component >= track->width) return std::nullopt;
                    return Component(*track, FindInterval(*track, input.seconds), component);
                  });
  }
  return base;
}

Pose Sample(const Skeleton& skeleton, const Clip& clip, double seconds) {
  const BoundClip bound(skeleton, clip);
  const Input input{&bound, seconds};
  return Mix(skeleton, {&input, 1});
}

std::vector<glm::dmat4> ToModel(const Skeleton& skeleton, const Pose& pose) {
  std::vector<glm::dmat4> model(pose.joints.size());
  for (const int joint : skeleton.order()) {
    const LocalTransform& local = pose.joints[joint];
    glm::dmat4 matrix = glm::scale(glm::mat4_cast(local.rotation), local.scale);
    matrix[3] = glm::dvec4(local.translation, 1);
    const int parent = skeleton.parents()[joint];
    model[joint] = parent == kNoJoint ? matrix : model[parent] * matrix;
  }
  return model;
}

double PoseError(const Skeleton& skeleton, std::span<const glm::dmat4> want,
                 std::span<const Affine> got) {
  if (got.size() != want.size() ||
      !std::ranges::all_of(got, [](const Affine& joint) { return IsFinite(joint); })) {
    return std::numeric_limits<double>::infinity();
  }
  const double size = RigSize(skeleton.rest_model());
  double worst = 0;
  for (size_t joint = 0; joint < want.size(); ++joint) {
    const glm::dmat3 axes(want[joint]);
    const glm::dmat3 got_axes(DVec3(got[joint].x), DVec3(got[joint].y), DVec3(got[joint].z));
    const DVec3 shift = DVec3(got[joint].origin) - DVec3(want[joint][3]);
    const double longest =
        std::max({1e-6, glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])});
    worst = std::max(worst, glm::length(shift));
    for (int i = 0; i < 3; ++i) {
      worst =
          std::max(worst, glm::length(shift + (got_axes[i] - axes[i]) * (0.05 * size / longest)));
    }
  }
  return worst / size;
}

}  // namespace posed::oracle
