#include "server/host/tick_schedule.h"

#include <gtest/gtest.h>

namespace posed {
namespace {

using std::chrono::milliseconds;

constexpr WallClock::time_point kStart{std::chrono::hours(5)};

TEST(TickSchedule, DoesNotDriftInAMonth) {
  constexpr std::chrono::seconds kMonth = std::chrono::days(30);
  constexpr int kRate = 3;  // A third of a second is no whole number of nanoseconds.
  constexpr WallClock::duration kWork = milliseconds(7);
  TickSchedule schedule(kRate, kStart);
  for (int64_t left = kMonth.count() * kRate; left > 1; --left) {
    schedule.Finish(schedule.due() + kWork);
  }
  EXPECT_EQ(schedule.due(), kStart + kMonth);
  EXPECT_EQ(schedule.overruns(), 0);
}

TEST(TickSchedule, RunsLateTicksBackToBackUntilItHasCaughtUp) {
  TickSchedule schedule(100, kStart);
  const WallClock::time_point now = kStart + milliseconds(55);
  int ticks = 0;
  for (; schedule.due() <= now; ++ticks) schedule.Finish(now);
  EXPECT_EQ(ticks, 5);
  EXPECT_EQ(schedule.due(), kStart + milliseconds(60));
  EXPECT_EQ(schedule.overruns(), 4);
}

TEST(TickSchedule, GivesUpNothingAtTheLimitOfCatchingUp) {
  TickSchedule schedule(100, kStart);
  schedule.Finish(kStart + milliseconds(20) + TickSchedule::kMaxCatchUp);
  EXPECT_EQ(schedule.due(), kStart + milliseconds(20));
}

TEST(TickSchedule, GivesUpALongStallAndKeepsItsBeat) {
  TickSchedule schedule(100, kStart);
  schedule.Finish(kStart + milliseconds(10'005));
  EXPECT_EQ(schedule.due(), kStart + milliseconds(10'000));
  EXPECT_EQ(schedule.overruns(), 999);  // The first was late, and the next 998 are given up.
}

}  // namespace
}  // namespace posed
