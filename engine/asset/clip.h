#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/track.h"
#include "engine/core/result.h"

namespace posed {

// The source form of an animation: keyed, editable, and tied to no skeleton. Ticks read its baked
// form.
struct Clip {
  std::string name;
  std::string skeleton{};  // The name of the skeleton it was made on.
  double duration = 1;     // Seconds. Zero holds one pose.
  double frame_rate = 30;  // Frames a second. Zero holds the first pose.
  std::vector<Track> tracks{};

  bool operator==(const Clip&) const = default;
};

// The time of the last key, or zero.
double LastKeyTime(std::span<const Track> tracks);

// The rate that keyed tracks were most likely made at: one whose frames the keys lie on, or
// else 30.
double GuessFrameRate(std::span<const Track> tracks);

// Key times and values, to be held against limits::kAssetNumbers.
size_t CountNumbers(const Clip& clip);

Status Validate(const Clip& clip);

uint64_t ContentHash(const Clip& clip);

}  // namespace posed
