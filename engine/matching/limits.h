// Limits on motion sets. docs/limits.md lists them for users.

#pragma once

#include <cstddef>

namespace posed::limits {

inline constexpr size_t kMatchFeatures = 64;             // Numbers that describe one frame.
inline constexpr size_t kMatchFrames = size_t{1} << 20;  // In one graph.
inline constexpr size_t kMatchClips = 8192;
inline constexpr size_t kMatchTags = 64;
inline constexpr size_t kMatchWaypoints = 256;
inline constexpr double kMatchSpeed = 1e6;  // Of an intent, along each axis, in a second.
inline constexpr size_t kMatchFeet = 8;
inline constexpr size_t kMatchFootJoints = 8;
inline constexpr double kMatchRate = 240;  // Frames a second.
inline constexpr double kMatchFutureSeconds = 10;
inline constexpr float kMatchWeight = 1000;
inline constexpr float kMatchMagnitude = 1e15F;  // A feature. Sums of squares then stay finite.

}  // namespace posed::limits
