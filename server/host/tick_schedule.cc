#include "server/host/tick_schedule.h"

namespace posed {
namespace {

constexpr std::chrono::nanoseconds kOneSecond = std::chrono::seconds(1);

}  // namespace

WallClock::time_point TickSchedule::due() const {
  const auto world_time = kOneSecond * (slot_ / rate_) + kOneSecond * (slot_ % rate_) / rate_;
  return start_ + std::chrono::duration_cast<WallClock::duration>(world_time / speed_);
}

void TickSchedule::Finish(WallClock::time_point now) {
  ++slot_;
  const WallClock::duration late = now - due();
  if (late <= WallClock::duration::zero()) return;
  const int64_t given_up =
      late > kMaxCatchUp ? static_cast<int64_t>(late * rate_ * speed_ / kOneSecond) : 0;
  slot_ += given_up;
  overruns_ += 1 + given_up;
}

}  // namespace posed
