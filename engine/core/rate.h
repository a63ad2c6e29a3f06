#pragma once

#include <cstdint>

#include "engine/core/time.h"

namespace posed {

// A stream of `rate` frames a second sends one in each of these intervals of world time, so streams
// of one rate take the same ticks. `rate` is above zero.
inline int64_t SlotOf(Time time, uint32_t rate) {
  // A flick of slack, for tick rates that do not divide a second evenly.
  return (time + Time(1)) / (kSecond / rate);
}

}  // namespace posed
