// Reading the flat arrays of a v1::Pose.

#pragma once

#include <array>
#include <optional>
#include <vector>

#include "posed/client/result.h"
#include "posed/v1/clip.pb.h"
#include "posed/v1/graph.pb.h"
#include "posed/v1/types.pb.h"

namespace posed::client {

inline constexpr int kLocalNumbers = 10;  // A joint's translation, rotation and scale.
inline constexpr int kMatrixNumbers = 12;

using Vector = std::array<double, 3>;

// A 3x4 matrix as its columns.
struct Matrix {
  Vector x{1, 0, 0};
  Vector y{0, 1, 0};
  Vector z{0, 0, 1};
  Vector origin{0, 0, 0};

  bool operator==(const Matrix&) const = default;
};

// A joint's matrix in one space, or nothing if the pose lacks that space or that joint.
std::optional<Matrix> JointMatrix(const v1::Pose& pose, v1::Space space, int joint);

// A socket in world space, from an actor's pose in SPACE_WORLD or SPACE_MODEL and its placement on
// the same tick. Nothing if the pose has neither space, or lacks the socket's joint.
std::optional<Matrix> SocketMatrix(const v1::SocketInfo& socket, const v1::Pose& pose,
                                   const v1::Placement& placement);

// The model matrix of every joint, from a pose in SPACE_LOCAL.
Result<std::vector<Matrix>> ComposeModel(const v1::Skeleton& skeleton, const v1::Pose& pose);

}  // namespace posed::client
