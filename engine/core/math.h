// Space is right-handed with +Y up, and a character faces +Z.
//
// glm supplies the types and their arithmetic. Its functions that call libm (slerp, angleAxis,
// eulerAngles and the like) differ between machines: use the ones here.

#pragma once

#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/quaternion_float.hpp>
#include <glm/ext/quaternion_geometric.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/geometric.hpp>

namespace posed {

using Vec3 = glm::vec3;
using DVec3 = glm::dvec3;
using Quat = glm::quat;
using DQuat = glm::dquat;

// glm's constructor takes w first. Files, the wire and memory all have it last.
constexpr Quat QuatXyzw(float x, float y, float z, float w) { return {w, x, y, z}; }
static_assert(offsetof(Quat, x) == 0, "glm must store quaternions as x, y, z, w");

inline constexpr Quat kNoRotation = QuatXyzw(0, 0, 0, 1);
inline constexpr Vec3 kAxisX{1, 0, 0};
inline constexpr Vec3 kAxisY{0, 1, 0};
inline constexpr Vec3 kAxisZ{0, 0, 1};

// Scales, then rotates, then translates.
struct Transform {
  Vec3 translation{0};
  Quat rotation = kNoRotation;
  Vec3 scale{1};

  bool operator==(const Transform&) const = default;
};

// A 3x4 matrix as its columns. Unlike a Transform it can hold shear.
struct Affine {
  Vec3 x = kAxisX;
  Vec3 y = kAxisY;
  Vec3 z = kAxisZ;
  Vec3 origin{0};

  bool operator==(const Affine&) const = default;
};

inline Vec3 TransformDirection(const Affine& m, Vec3 v) {
  return m.x * v.x + m.y * v.y + m.z * v.z;
}
inline Vec3 TransformPoint(const Affine& m, Vec3 p) { return TransformDirection(m, p) + m.origin; }

inline Affine operator*(const Affine& parent, const Affine& child) {
  return {TransformDirection(parent, child.x), TransformDirection(parent, child.y),
          TransformDirection(parent, child.z), TransformPoint(parent, child.origin)};
}

// The rotation may have any length but zero.
inline Affine ToAffine(const Transform& transform) {
  const Quat& q = transform.rotation;
  const float s = 2 / ((q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w));
  const float xs = q.x * s, ys = q.y * s, zs = q.z * s;
  const float xx = q.x * xs, yy = q.y * ys, zz = q.z * zs;
  const float xy = q.x * ys, xz = q.x * zs, yz = q.y * zs;
  const float wx = q.w * xs, wy = q.w * ys, wz = q.w * zs;
  return {Vec3(1 - (yy + zz), xy + wz, xz - wy) * transform.scale.x,
          Vec3(xy - wz, 1 - (xx + zz), yz + wx) * transform.scale.y,
          Vec3(xz + wy, yz - wx, 1 - (xx + yy)) * transform.scale.z, transform.translation};
}

// Shear is lost, and a mirror becomes a negative scale in X.
Transform Decompose(const Affine& matrix);

// The identity when `matrix` is singular.
Affine Inverse(const Affine& matrix);

// The identity when `rotation` is too short to have a direction.
Quat Normalize(Quat rotation);

// `axis` has unit length.
Quat AxisAngle(Vec3 axis, double radians);

// Both take the shorter arc, and return a unit quaternion. Slerp wants unit ones.
Quat Slerp(Quat from, Quat to, float fraction);
Quat Nlerp(Quat from, Quat to, float fraction);

bool IsFinite(Vec3 vector);
bool IsFinite(Quat rotation);
bool IsFinite(const Affine& matrix);

}  // namespace posed
