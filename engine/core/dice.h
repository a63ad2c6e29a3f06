#pragma once

#include <cstdint>
#include <string_view>

#include "engine/core/hash.h"

namespace posed {

// Random numbers that depend only on a seed and on what they are for, so that a run sends the same
// commands however its threads take turns.
class Dice {
 public:
  Dice(uint64_t seed, std::string_view purpose, uint64_t index) {
    hasher_.Add(seed).AddText(purpose).Add(index);
  }

  // In [low, high).
  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(Roll() >> 11) * 0x1p-53;
  }

  uint64_t Below(uint64_t count) { return Roll() % count; }

 private:
  uint64_t Roll() { return hasher_.Add(++rolls_).value(); }

  Hasher hasher_;
  uint64_t rolls_ = 0;
};

}  // namespace posed
