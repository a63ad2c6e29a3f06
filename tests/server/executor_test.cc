#include "server/host/executor.h"

#include <future>
#include <latch>
#include <list>
#include <numeric>
#include <thread>

#include <gtest/gtest.h>
#include <sys/resource.h>

namespace posed::test {
namespace {

void LongTask() {
  for (const auto end = ThreadTime() + PoolSettings::kLongTask; ThreadTime() <= end;) {
  }
}

// Without spare threads, the first of these would keep the pool's only thread for ever.
TEST(Strands, HeavyOnesHoldUpNeitherALightOneNorEachOther) {
  constexpr int kHeavy = 3;
  std::latch all_at_once(kHeavy + 1);
  ThreadPool pool(1, {.spare_threads = kHeavy});
  std::list<Strand> heavy;
  for (int i = 0; i < kHeavy; ++i) {
    heavy.emplace_back(pool).Post(LongTask);
    heavy.back().Post([&] { all_at_once.arrive_and_wait(); });
  }
  Strand light(pool);
  light.Post([&] { light.SetTimer(WallClock::now(), [&] { all_at_once.count_down(); }); });
  pool.Join();
  EXPECT_TRUE(all_at_once.try_wait());
}

TEST(Strands, HeavyOnesTakeTurnsWhenSpareThreadsRunOut) {
  ThreadPool pool(1, {.spare_threads = 1});
  Strand endless(pool);
  Strand other(pool);
  std::atomic<bool> served = false;
  const Task again = [&] {
    LongTask();
    if (!served) endless.Post(again);
  };
  endless.Post(again);
  other.Post(LongTask);
  other.Post([&] { served = true; });
  pool.Join();
  EXPECT_TRUE(served);
}

TEST(Strands, TasksKeepTheirOrderAndTimersTheirTurnAcrossAMove) {
  ThreadPool pool(2, {.spare_threads = 2});
  Strand strand(pool);
  std::vector<int> order;
  for (int i = 0; i < 300; ++i) {
    const Task task = [&, i] {
      if (i % 100 == 50) LongTask();
      order.push_back(i);
      if (i == 299) strand.SetTimer(WallClock::now(), [&] { order.push_back(300); });
    };
    i % 2 == 0 ? strand.Post(task) : strand.Dispatch(task);
  }
  pool.Join();
  std::vector<int> expected(301);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

// As when the machine is busy with other things.
TEST(Strands, ATaskThatOnlyWaitsIsNotLong) {
  ThreadPool pool(1, {.spare_threads = 1});
  Strand strand(pool);
  std::thread::id first;
  std::thread::id second;
  strand.Post([&] {
    first = std::this_thread::get_id();
    std::this_thread::sleep_for(5 * PoolSettings::kLongTask);
  });
  strand.Post([&] { second = std::this_thread::get_id(); });
  pool.Join();
  EXPECT_EQ(first, second);
}

TEST(Pools, NicenessHoldsForSpareThreadsAndNotForTheCaller) {
  const auto niceness = [] { return getpriority(PRIO_PROCESS, 0); };
  const int own = niceness();
  std::vector<int> seen;
  ThreadPool pool(1, {.spare_threads = 1, .niceness = 3});
  Strand strand(pool);
  for (int i = 0; i < 2; ++i) strand.Post([&] { LongTask(), seen.push_back(niceness()); });
  pool.Join();
  EXPECT_EQ(seen, std::vector(2, std::min(own + 3, 19)));
  EXPECT_EQ(niceness(), own);
}

}  // namespace
}  // namespace posed::test
