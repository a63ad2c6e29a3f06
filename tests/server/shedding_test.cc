#include "server/stream/shedding.h"

#include <thread>

#include <gmock/gmock.h>

#include "server/host/world_registry.h"
#include "tests/server/audience.h"

namespace posed::test {
namespace {

class Levels : public ::testing::Test {
 protected:
  Levels() { shedding_.Note(totals_); }

  // Each is half a second: 30 ticks.
  int Spells(int count, uint64_t late_ticks, int stream_milliseconds) {
    for (int i = 0; i < count; ++i) {
      totals_.tick = Tick{Number(totals_.tick) + 30};
      totals_.late_ticks += late_ticks;
      totals_.stream_time += std::chrono::milliseconds(stream_milliseconds);
      shedding_.Note(totals_);
    }
    return shedding_.level();
  }

  Shedding shedding_{60, 0.1};
  Shedding::Totals totals_;
};

TEST_F(Levels, RiseEachSecondOfOverrunsAndFallEachThreeOfCalm) {
  EXPECT_EQ(Spells(2, 8, 51), 1);
  EXPECT_EQ(Spells(20, 30, 400), 4);
  EXPECT_EQ(meters.broadcasts_by_level[4], 1);
  EXPECT_EQ(Spells(5, 3, 400), 4);
  EXPECT_EQ(Spells(1, 0, 400), 3);
  EXPECT_EQ(Spells(60, 0, 400), 0);
  EXPECT_EQ(meters.broadcasts_by_level[4], 0);
}

TEST_F(Levels, StayForAHiccupAFewLateTicksOrStreamsThatCostLittle) {
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Spells(1, 30, 400) + Spells(1, 0, 400), 0);
  EXPECT_EQ(Spells(10, 7, 400), 0);
  EXPECT_EQ(Spells(10, 30, 49), 0);
}

TEST(Lessened, TheRateGivesWayFirstAndThenTheBytesOfAFrame) {
  using Served = std::vector<std::pair<uint32_t, uint32_t>>;
  const auto served = [](const Interest& asked, size_t frame_bytes) {
    Served levels;
    for (int level = 0; level <= Shedding::kMaxLevel; ++level) {
      const Interest less = Lessened(asked, level, 60, frame_bytes);
      levels.emplace_back(less.rate, less.bytes_per_second);
    }
    return levels;
  };
  EXPECT_EQ(served({}, 1000), (Served{{0, 0}, {30, 0}, {15, 0}, {15, 7500}, {15, 3750}}));
  EXPECT_EQ(served({.rate = 500}, 0), (Served{{500, 0}, {30, 0}, {15, 0}, {15, 0}, {15, 0}}));
  EXPECT_EQ(served({.rate = 12, .bytes_per_second = 4800}, 1000),
            (Served{{12, 4800}, {6, 2400}, {5, 2000}, {5, 1000}, {5, 500}}));
  EXPECT_EQ(served({.rate = 2, .bytes_per_second = 1}, 1000), Served(5, {2, 1}));
}

TEST_F(Audience, AnOverrunningWorldSendsFewerPosesButEveryEventAndRecovers) {
  constexpr uint64_t kActors = 200;
  for (uint64_t id = 1; id <= kActors; ++id) Spawn(id);
  Step();
  const uint64_t first_event = frame_->end_sequence();
  const Viewer& viewer = Watch({.all = true});
  const Viewer& twin = Watch({.all = true});
  const auto poses = [&] {
    size_t count = 0;
    for (const auto& [id, frames] : viewer.updates) count += frames.size();
    return count;
  };
  // Frames and poses in so many ticks.
  const auto run = [&](int ticks, bool late) {
    const std::pair before(viewer.ticks.size(), poses());
    for (int i = 0; i < ticks; ++i) {
      if (late) broadcast_->OnLateTick();
      Step();
    }
    return std::pair(viewer.ticks.size() - before.first, poses() - before.second);
  };
  const std::pair<size_t, size_t> everything(10, 10 * kActors);
  EXPECT_EQ(run(10, false), everything);

  run(14, true);
  EXPECT_EQ(run(10, true), (std::pair<size_t, size_t>(5, 5 * kActors)));
  run(30, true);
  const size_t frames_before = viewer.ticks.size();
  const int shared_before = viewer.shared + twin.shared;
  const uint64_t skipped_before = meters.frames_skipped;
  const auto [frames, sent] = run(40, true);
  EXPECT_EQ(frames, 20);
  EXPECT_LT(sent, frames * kActors * 3 / 4);
  for (const auto& [id, had] : viewer.updates) EXPECT_GE(had.back(), frames_before) << id;
  EXPECT_EQ(viewer.shared + twin.shared - shared_before, 20);
  EXPECT_EQ(meters.frames_skipped - skipped_before, 2 * 20);

  run(4 * 30 + 5, false);
  EXPECT_EQ(run(10, false), everything);
  ASSERT_EQ(viewer.events.size(), frame_->end_sequence() - first_event);
  EXPECT_EQ(viewer.events.back().sequence, frame_->end_sequence() - 1);
}

TEST(LateTicks, ReachTheListenersOfAClockedWorld) {
  struct Laggard final : FrameListener {
    void OnFrame(const std::shared_ptr<const Frame>& /*frame*/) override {
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
    void OnClose(const Error& /*reason*/) override {}
    void OnLateTick() override { late = true, late.notify_all(); }
    std::atomic<bool> late = false;
  };
  const uint64_t before = meters.overruns;
  const auto laggard = std::make_shared<Laggard>();
  ThreadPool pool(1);
  WorldRegistry worlds({pool, pool});
  Must(worlds.Create({.name = "w", .tick_rate = 1000}))->Listen(laggard);
  laggard->late.wait(false);
  EXPECT_GT(meters.overruns, before);
}

}  // namespace
}  // namespace posed::test
