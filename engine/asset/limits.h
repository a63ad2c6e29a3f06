// Limits on assets, far above real use. Readers check them before they allocate. docs/limits.md
// lists them for users.

#pragma once

#include <cstddef>

namespace posed::limits {

inline constexpr size_t kAssetBytes = size_t{512} << 20;  // All the files of one asset.
inline constexpr size_t kAssetFiles = 4096;
inline constexpr size_t kPathBytes = 1024;  // A file's path within its asset.
inline constexpr size_t kJsonDepth = 128;
inline constexpr size_t kJsonValues = size_t{16} << 20;
inline constexpr size_t kJoints = 4096;
inline constexpr int kJointDepth = 512;
inline constexpr size_t kCurves = 4096;
inline constexpr size_t kFields = 4096;
inline constexpr size_t kEvents = 16'384;      // In one clip.
inline constexpr size_t kPayloadBytes = 4096;  // An event's text.
inline constexpr size_t kClips = 4096;
inline constexpr size_t kTracks = 32'768;                   // In one clip.
inline constexpr size_t kAssetNumbers = size_t{128} << 20;  // Key times and values, in all clips.
inline constexpr size_t kLabelBytes = 256;                  // A joint's, curve's or clip's name.
inline constexpr double kClipSeconds = 4 * 3600;
inline constexpr double kFrameRate = 10'000;
inline constexpr float kMagnitude = 1e9F;  // Any coordinate, scale or curve value.

}  // namespace posed::limits
