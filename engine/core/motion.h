#pragma once

#include <cstdint>

#include "engine/core/math.h"

namespace posed {

// A move and then a turn about +Y, in the frame where the motion starts. It is what a walker can
// do, and in doubles it adds up over days.
struct Motion {
  DVec3 translation{0};
  double yaw = 0;  // Radians. Whole turns are kept.

  bool operator==(const Motion&) const = default;
};

// `vector` turned about +Y.
DVec3 Turned(DVec3 vector, double yaw);

// One and then the other.
inline Motion operator*(const Motion& first, const Motion& then) {
  return {first.translation + Turned(then.translation, first.yaw), first.yaw + then.yaw};
}

// The inverse of `from`, times `to`.
inline Motion Between(const Motion& from, const Motion& to) {
  return {Turned(to.translation - from.translation, -from.yaw), to.yaw - from.yaw};
}

inline Motion Inverse(const Motion& motion) { return Between(motion, {}); }

// `motion` so many times over.
Motion Repeated(Motion motion, uint64_t times);

}  // namespace posed
