#include "engine/core/time.h"

#include <algorithm>
#include <cmath>

namespace posed {

Time FromSeconds(double seconds) {
  if (static_cast<float>(seconds) == seconds) {
    // Exporters that divide a frame number by a rate in floats can be a whole step of a float off.
    const double slack = std::abs(seconds) * 0x1p-23;
    for (const int64_t per_second : {600, 1000, 28'800}) {
      const double units = std::round(seconds * static_cast<double>(per_second));
      if (std::abs(units / static_cast<double>(per_second) - seconds) <= slack) {
        return kSecond / per_second * static_cast<int64_t>(units);
      }
    }
  }
  return Time(std::llround(seconds * static_cast<double>(kSecond.count())));
}

Speed::Speed(double factor)
    : millionths_(static_cast<int32_t>(std::lround(std::clamp(factor, -kMax, kMax) * kUnit))) {}

}  // namespace posed
