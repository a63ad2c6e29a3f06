#include "engine/world/cloth_joints.h"

#include <cmath>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

using Matrix = glm::dmat3;

Matrix Axes(const Affine& matrix) { return {DVec3(matrix.x), DVec3(matrix.y), DVec3(matrix.z)}; }

// Whether axes that were rounded to floats have too little volume left to be inverted.
bool IsFlat(const Matrix& axes) {
  const double volume = glm::determinant(axes);
  return !(volume * volume > 1e-10 * glm::dot(axes[0], axes[0]) * glm::dot(axes[1], axes[1]) *
                                 glm::dot(axes[2], axes[2]));
}

// A matrix does not say which of its axes were mirrored, so the rest pose has to.
DVec3 ScaleOf(const Matrix& local, Vec3 rest_scale) {
  DVec3 scale;
  for (int i = 0; i < 3; ++i) scale[i] = std::copysign(glm::length(local[i]), rest_scale[i]);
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

}  // namespace

void LayAlong(const Skeleton& skeleton, std::span<const Affine> model,
              std::span<const DVec3> points, const DQuat& to_model, std::span<SetLocal> joints) {
  const int top = skeleton.parents()[joints.front().joint];
  const Affine base = top == kNoJoint ? Affine{} : model[top];
  size_t laid = 0;
  if (!IsFlat(Axes(base))) {
    // Into the space of the joint's parent: from model space as the parent was animated, and from
    // the points' space as it has been laid.
    Matrix from_model = glm::inverse(Axes(base));
    Matrix from_points = from_model * glm::mat3_cast(to_model);
    DVec3 translation =
        from_model * (DVec3(model[joints.front().joint].origin) - DVec3(base.origin));

    for (; laid < joints.size(); ++laid) {
      SetLocal& out = joints[laid];
      const Matrix axes = Axes(model[out.joint]);
      if (IsFlat(axes)) break;
      Matrix local = from_model * axes;
      const DVec3 unscale = 1.0 / ScaleOf(local, skeleton.joints()[out.joint].rest.scale);
      for (int i = 0; i < 3; ++i) local[i] *= unscale[i];
      DQuat rotation = glm::quat_cast(local);
      out.translation = translation;

      if (laid + 1 < joints.size()) {
        const DVec3 bone =
            DVec3(model[joints[laid + 1].joint].origin) - DVec3(model[out.joint].origin);
        const DVec3 step = points[laid + 1] - points[laid];
        rotation = glm::normalize(LeastTurn(from_model * bone, from_points * step) * rotation);
        from_model = glm::inverse(axes);
        from_points = glm::transpose(glm::mat3_cast(rotation)) * from_points;
        for (int i = 0; i < 3; ++i) from_points[i] *= unscale;
        // This is the animated translation, unless an uneven scale above has stretched the turn.
        translation = from_points * step;
      } else {
        rotation = glm::normalize(rotation);
      }
      out.rotation = Quat(rotation);
      if (!IsFinite(out.translation) || !(glm::dot(out.rotation, out.rotation) > 0.5F)) break;
    }
  }
  for (SetLocal& out : joints.subspan(laid)) {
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
