#pragma once

#include <cstdint>
#include <string>

#include "engine/asset/clip.h"

namespace posed {

// A moment of a clip, as people write one.
struct ClipTime {
  enum class Unit : uint8_t { kSeconds, kFrames, kEnd };

  Unit unit = Unit::kSeconds;
  double count = 0;
  std::string text{};  // For messages.
};

// Fails if it lies outside the clip.
Result<double> SecondsInto(const Clip& clip, const ClipTime& time);

}  // namespace posed
