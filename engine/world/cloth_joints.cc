#include "engine/world/cloth_joints.h"

#include <cmath>
#include <optional>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

using Matrix = glm::dmat3;

Matrix Axes(const Affine& matrix) { return {DVec3(matrix.x), DVec3(matrix.y), DVec3(matrix.z)}; }

// Nothing, if axes that were rounded to floats have too little volume left to be inverted.
std::optional<Matrix> InverseUnlessFlat(const Matrix& axes) {
  const DVec3 x = axes[0], y = axes[1], z = axes[2];
  const DVec3 across = glm::cross(y, z);
  const double volume = glm::dot(x, across);
  if (!(volume * volume > 1e-10 * glm::dot(x, x) * glm::dot(y, y) * glm::dot(z, z))) return {};
  return glm::transpose(Matrix(across, glm::cross(z, x), glm::cross(x, y))) * (1 / volume);
}

Matrix Scaled(const Matrix& axes, DVec3 scale) {
  return {axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z};
}

// A matrix does not say which of its axes were mirrored, so the rest pose has to.
DVec3 ScaleOf(const Matrix& local, DVec3 rest_scale) {
  DVec3 scale(std::copysign(glm::length(local[0]), rest_scale.x),
              std::copysign(glm::length(local[1]), rest_scale.y),
              std::copysign(glm::length(local[2]), rest_scale.z));
  if ((glm::determinant(local) < 0) != (scale.x * scale.y * scale.z < 0)) scale.x = -scale.x;
  return scale;
}

// Not of unit length.
DQuat LeastTurn(DVec3 from, DVec3 to) {
  const double lengths = std::sqrt(glm::dot(from, from) * glm::dot(to, to));
  if (!(lengths > 0)) return kNoRotation;
  const double w = lengths + glm::dot(from, to);
  return w > 1e-12 * lengths ? DQuat(w, glm::cross(from, to)) : DQuat(0, Perpendicular(from));
}

// Returns how many of the joints it could lay.
size_t LayWhileSolid(const Skeleton& skeleton, std::span<const Affine> model,
                     std::span<const DVec3> points, const DQuat& to_model,
                     std::span<SetLocal> joints) {
  const int top = skeleton.parents()[joints.front().joint];
  const Affine base = top == kNoJoint ? Affine{} : model[top];
  const std::optional<Matrix> from_base = InverseUnlessFlat(Axes(base));
  if (!from_base) return 0;

  // Into the space of the joint's parent: from model space as the parent was animated, and from
  // the points' space as it has been laid.
  Matrix from_model = *from_base;
  Matrix from_points = from_model * glm::mat3_cast(to_model);
  DVec3 translation = from_model * (DVec3(model[joints.front().joint].origin) - DVec3(base.origin));

  for (size_t i = 0; i < joints.size(); ++i) {
    SetLocal& out = joints[i];
    const Affine& animated = model[out.joint];
    const std::optional<Matrix> from_animated = InverseUnlessFlat(Axes(animated));
    out.translation = translation;
    if (!from_animated || !IsFinite(out.translation)) return i;

    const Matrix local = from_model * Axes(animated);
    const DVec3 unscale = 1.0 / ScaleOf(local, skeleton.joints()[out.joint].rest.scale);
    DQuat rotation = glm::quat_cast(Scaled(local, unscale));
    if (i + 1 < joints.size()) {
      const DVec3 bone = DVec3(model[joints[i + 1].joint].origin) - DVec3(animated.origin);
      const DVec3 step = points[i + 1] - points[i];
      rotation = glm::normalize(LeastTurn(from_model * bone, from_points * step) * rotation);
      from_model = *from_animated;
      from_points = glm::transpose(Scaled(glm::mat3_cast(rotation), unscale)) * from_points;
      // This is the animated translation, unless an uneven scale above has stretched the turn.
      translation = from_points * step;
    } else {
      rotation = glm::normalize(rotation);
    }
    out.rotation = Quat(rotation);
    if (!(glm::dot(rotation, rotation) > 0.5)) return i;
  }
  return joints.size();
}

}  // namespace

void LayAlong(const Skeleton& skeleton, std::span<const Affine> model,
              std::span<const DVec3> points, const DQuat& to_model, std::span<SetLocal> joints) {
  for (SetLocal& out : joints.subspan(LayWhileSolid(skeleton, model, points, to_model, joints))) {
    const Transform& rest = skeleton.joints()[out.joint].rest;
    out.translation = rest.translation;
    out.rotation = rest.rotation;
  }
}

DVec3 Perpendicular(DVec3 vector) {
  return glm::normalize(std::abs(vector.x) > std::abs(vector.z) ? DVec3(-vector.y, vector.x, 0)
                                                                : DVec3(0, -vector.z, vector.y));
}

}  // namespace posed
