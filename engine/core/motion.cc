#include "engine/core/motion.h"

#include "engine/core/trig.h"

namespace posed {

DVec3 Turned(DVec3 vector, double yaw) {
  if (yaw == 0) return vector;
  const double sine = Sin(yaw);
  const double cosine = Cos(yaw);
  return {vector.x * cosine + vector.z * sine, vector.y, vector.z * cosine - vector.x * sine};
}

Motion Repeated(Motion motion, uint64_t times) {
  Motion total;
  for (; times != 0; times >>= 1, motion = motion * motion) {
    if ((times & 1) != 0) total = total * motion;
  }
  return total;
}

}  // namespace posed
