#pragma once

#include <chrono>

namespace posed::cli {

using Clock = std::chrono::steady_clock;

inline double Seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline Clock::time_point After(Clock::time_point start, double seconds) {
  return start + std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace posed::cli
