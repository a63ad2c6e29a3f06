#pragma once

#include <cstdint>

#include "server/host/executor.h"

namespace posed {

// When a clocked world's ticks are due. Each is reckoned from the start, so lateness does not add
// up. Late ticks run back to back until the world has caught up, unless it is too far behind: then
// the lost time is given up, and world time falls behind the clock.
class TickSchedule {
 public:
  static constexpr std::chrono::milliseconds kMaxCatchUp{250};

  // Only a replay has another speed than 1.
  TickSchedule(uint32_t rate, WallClock::time_point start, double speed = 1)
      : rate_(rate), speed_(speed), start_(start) {}

  WallClock::time_point due() const;

  // Moves on, now that the tick that was due is done.
  void Finish(WallClock::time_point now);

  // Ticks that were finished after the next was due, and ticks given up.
  uint64_t overruns() const { return overruns_; }

 private:
  int64_t rate_;
  double speed_;
  WallClock::time_point start_;
  int64_t slot_ = 1;
  uint64_t overruns_ = 0;
};

}  // namespace posed
