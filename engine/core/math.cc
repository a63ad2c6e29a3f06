#include "engine/core/math.h"

#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/trig.h"

namespace posed {

Transform Decompose(const Affine& matrix) {
  glm::dmat3 axes(DVec3(matrix.x), DVec3(matrix.y), DVec3(matrix.z));
  DVec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  if (glm::determinant(axes) < 0) scale.x = -scale.x;
  for (int i = 0; i < 3; ++i) {
    if (scale[i] != 0) axes[i] /= scale[i];
  }
  // A flattened axis has no direction of its own, but the other two imply one.
  for (int i = 0; i < 3; ++i) {
    if (scale[i] == 0) axes[i] = glm::cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
  }
  return {matrix.origin, Normalize(Quat(glm::quat_cast(axes))), Vec3(scale)};
}

Affine Inverse(const Affine& matrix) {
  const glm::dmat3 axes(DVec3(matrix.x), DVec3(matrix.y), DVec3(matrix.z));
  if (!(std::abs(glm::determinant(axes)) > 1e-36)) return {};
  const glm::dmat3 inverse = glm::inverse(axes);
  return {Vec3(inverse[0]), Vec3(inverse[1]), Vec3(inverse[2]),
          Vec3(-(inverse * DVec3(matrix.origin)))};
}

Quat Normalize(Quat rotation) {
  const DQuat wide(rotation);
  const double length = std::sqrt(glm::dot(wide, wide));
  return length > 1e-6 ? Quat(wide / length) : kNoRotation;
}

Quat AxisAngle(Vec3 axis, double radians) {
  return {static_cast<float>(Cos(radians / 2)), Vec3(DVec3(axis) * Sin(radians / 2))};
}

Quat Slerp(Quat from, Quat to, float fraction) {
  const double cosine = glm::dot(DQuat(from), DQuat(to));
  if (std::abs(cosine) > 0.99995) return Nlerp(from, to, fraction);
  const double angle = Acos(std::abs(cosine));
  const DQuat sum = DQuat(from) * Sin((1.0 - fraction) * angle) +
                    DQuat(to) * std::copysign(Sin(fraction * angle), cosine);
  return Quat(sum / std::sqrt(glm::dot(sum, sum)));
}

Quat Nlerp(Quat from, Quat to, float fraction) {
  if (glm::dot(from, to) < 0) to = -to;
  return Normalize(from + (to - from) * fraction);
}

bool IsFinite(Vec3 vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

bool IsFinite(Quat rotation) {
  return IsFinite(Vec3(rotation.x, rotation.y, rotation.z)) && std::isfinite(rotation.w);
}

bool IsFinite(const Affine& matrix) {
  return IsFinite(matrix.x) && IsFinite(matrix.y) && IsFinite(matrix.z) && IsFinite(matrix.origin);
}

}  // namespace posed
