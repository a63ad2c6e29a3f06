#include "posed/client/pose.h"

#include <cstdint>
#include <span>

#include "client/lib/failure.h"

namespace posed::client {
namespace {

// The numbers of one joint, or none if the array is too short.
template <typename Number>
std::span<const Number> Slice(const google::protobuf::RepeatedField<Number>& numbers, int width,
                              int joint) {
  if (joint < 0 || joint >= numbers.size() / width) return {};
  return {numbers.data() + joint * width, static_cast<size_t>(width)};
}

template <typename Number>
std::optional<Matrix> FromColumns(std::span<const Number> n) {
  if (n.empty()) return std::nullopt;
  return Matrix{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}, {n[9], n[10], n[11]}};
}

Vector Scaled(const Vector& v, double scale) { return {v[0] * scale, v[1] * scale, v[2] * scale}; }

Matrix Compose(const Vector& translation, const std::array<double, 4>& rotation,
               const Vector& scale) {
  const auto [x, y, z, w] = rotation;
  const double k = 2 / (x * x + y * y + z * z + w * w);
  return {Scaled({1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)}, scale[0]),
          Scaled({k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)}, scale[1]),
          Scaled({k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}, scale[2]),
          translation};
}

Matrix FromLocal(std::span<const float> n) {
  return Compose({n[0], n[1], n[2]}, {n[3], n[4], n[5], n[6]}, {n[7], n[8], n[9]});
}

Vector ToVector(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

// Of a transform or a placement.
std::array<double, 4> RotationOf(const auto& message) {
  const v1::Quat& q = message.rotation();
  return {q.x(), q.y(), q.z(), message.has_rotation() ? q.w() : 1};
}

Matrix ToMatrix(const v1::Transform& transform) {
  return Compose(ToVector(transform.translation()), RotationOf(transform),
                 transform.has_scale() ? ToVector(transform.scale()) : Vector{1, 1, 1});
}

Matrix ToMatrix(const v1::Placement& placement) {
  const double scale = placement.has_scale() ? placement.scale() : 1;
  return Compose(ToVector(placement.position()), RotationOf(placement), {scale, scale, scale});
}

// The axes of `m` weighted by `v`, on top of `sum`.
Vector Combine(const Matrix& m, const Vector& v, Vector sum = {}) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += m.x[i] * v[0] + m.y[i] * v[1] + m.z[i] * v[2];
  return sum;
}

Matrix Multiply(const Matrix& parent, const Matrix& child) {
  return {Combine(parent, child.x), Combine(parent, child.y), Combine(parent, child.z),
          Combine(parent, child.origin, parent.origin)};
}

}  // namespace

std::optional<Matrix> JointMatrix(const v1::Pose& pose, v1::Space space, int joint) {
  switch (space) {
    case v1::SPACE_LOCAL: {
      const std::span<const float> local = Slice(pose.local(), kLocalNumbers, joint);
      return local.empty() ? std::nullopt : std::optional(FromLocal(local));
    }
    case v1::SPACE_MODEL:
      return FromColumns(Slice(pose.model(), kMatrixNumbers, joint));
    case v1::SPACE_WORLD:
      return FromColumns(Slice(pose.world(), kMatrixNumbers, joint));
    case v1::SPACE_SKINNING:
      return FromColumns(Slice(pose.skinning(), kMatrixNumbers, joint));
    default:
      return std::nullopt;
  }
}

std::optional<Matrix> SocketMatrix(const v1::SocketInfo& socket, const v1::Pose& pose,
                                   const v1::Placement& placement) {
  const auto joint = static_cast<int>(socket.joint());
  const Matrix offset = ToMatrix(socket.offset());
  if (const auto world = JointMatrix(pose, v1::SPACE_WORLD, joint)) return Multiply(*world, offset);
  const auto model = JointMatrix(pose, v1::SPACE_MODEL, joint);
  if (!model) return std::nullopt;
  return Multiply(ToMatrix(placement), Multiply(*model, offset));
}

Result<std::vector<Matrix>> ComposeModel(const v1::Skeleton& skeleton, const v1::Pose& pose) {
  const int count = skeleton.joints_size();
  if (pose.local_size() != int64_t{count} * kLocalNumbers) {
    return Fail(ErrorCode::kInvalidArgument,
                "the pose has {} local numbers, and a skeleton of {} joints needs {} for each",
                pose.local_size(), count, kLocalNumbers);
  }

  // A parent may come after its child, so each joint first climbs to one that is done.
  std::vector<Matrix> model(count);
  std::vector<bool> done(count);
  std::vector<int> chain;
  for (int start = 0; start < count; ++start) {
    for (int joint = start; !done[joint];) {
      chain.push_back(joint);
      if (!skeleton.joints(joint).has_parent()) break;
      const int64_t parent = skeleton.joints(joint).parent();
      if (parent >= count || std::ssize(chain) > count) {
        return Fail(ErrorCode::kInvalidArgument, "the parents of joint {} lead to no root", start);
      }
      joint = static_cast<int>(parent);
    }
    for (; !chain.empty(); chain.pop_back()) {
      const v1::Joint& joint = skeleton.joints(chain.back());
      const Matrix local = FromLocal(Slice(pose.local(), kLocalNumbers, chain.back()));
      model[chain.back()] = joint.has_parent() ? Multiply(model[joint.parent()], local) : local;
      done[chain.back()] = true;
    }
  }
  return model;
}

}  // namespace posed::client
