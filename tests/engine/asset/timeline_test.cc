#include "engine/asset/timeline.h"

#include <random>

#include <gtest/gtest.h>

namespace posed {
namespace {

const Timeline kThirtyOneFrames(1, 30);

TEST(Timeline, ThePeriodIsOneFrameTimeLessThanTheFrames) {
  EXPECT_EQ(kThirtyOneFrames.frame_count(), 31);
  EXPECT_EQ(kThirtyOneFrames.period(), kSecond);
  EXPECT_EQ(Timeline(186 * 0.0333333, 1 / 0.0333333).frame_count(), 187);
}

TEST(Timeline, ABoundaryBelongsToTheEarlierPass) {
  const Moment moment = kThirtyOneFrames.Locate(2 * kSecond, Loop::kRepeat);
  const FramePosition at = kThirtyOneFrames.FrameAt(moment.offset);
  EXPECT_EQ(moment.pass, 1);
  EXPECT_EQ(at.frame, 29);
  EXPECT_EQ(at.fraction, 1);
  EXPECT_EQ(kThirtyOneFrames.Locate(2 * kSecond + Time(1), Loop::kRepeat), (Moment{2, Time(1)}));
  EXPECT_EQ(kThirtyOneFrames.Locate({}, Loop::kRepeat), Moment{});
}

TEST(Timeline, BackwardsIsTheMirrorImage) {
  EXPECT_EQ(kThirtyOneFrames.Locate(-kSecond / 4, Loop::kRepeat), (Moment{-1, kSecond * 3 / 4}));
  EXPECT_EQ(kThirtyOneFrames.Locate(-kSecond, Loop::kRepeat), (Moment{-1, {}}));
}

TEST(Timeline, PlayingOnceStopsAtEitherEnd) {
  EXPECT_EQ(kThirtyOneFrames.Locate(5 * kSecond, Loop::kOnce), (Moment{0, kSecond}));
  EXPECT_EQ(kThirtyOneFrames.Locate(-5 * kSecond, Loop::kOnce), Moment{});
}

TEST(Timeline, PingPongRunsOddPassesBackwards) {
  const auto time_at = [](double seconds) {
    const Moment moment = kThirtyOneFrames.Locate(FromSeconds(seconds), Loop::kPingPong);
    return ToSeconds(kThirtyOneFrames.TimeAt(moment, Loop::kPingPong));
  };
  EXPECT_EQ(time_at(1), 1);
  EXPECT_EQ(time_at(1.25), 0.75);
  EXPECT_EQ(time_at(2), 0);
  EXPECT_EQ(time_at(2.25), 0.25);
  EXPECT_EQ(time_at(-0.25), 0.25);
}

TEST(Timeline, APeriodOfZeroHoldsThePose) {
  for (const Timeline held : {Timeline(0, 30), Timeline(2, 0)}) {
    EXPECT_EQ(held.Locate(7 * kSecond, Loop::kRepeat), Moment{});
    EXPECT_EQ(held.FrameAt({}).fraction, 0);
    EXPECT_EQ(held.Snap({}, Loop::kRepeat), Moment{});
  }
}

TEST(Timeline, AKeyedClipMayEndBetweenFrames) {
  const Timeline timeline(0.25, 10);
  EXPECT_EQ(timeline.frame_count(), 4);
  EXPECT_EQ(timeline.FrameAt(FromSeconds(0.225)).frame, 2);
  EXPECT_EQ(timeline.FrameAt(FromSeconds(0.225)).fraction, 0.5F);
}

TEST(Timeline, SnappingStaysInItsPass) {
  const auto snap = [](double seconds) {
    return kThirtyOneFrames.Snap(kThirtyOneFrames.Locate(FromSeconds(seconds), Loop::kRepeat),
                                 Loop::kRepeat);
  };
  EXPECT_EQ(snap(0.99), (Moment{0, kSecond}));
  EXPECT_EQ(snap(1.01), (Moment{1, {}}));
  EXPECT_EQ(snap(1.52), (Moment{1, kSecond * 16 / 30}));
}

TEST(Timeline, WhereItEndsDoesNotDependOnTheSteps) {
  std::mt19937 random(3);
  Moment moment;
  Time total{};
  for (int i = 0; i < 10'000; ++i) {
    const Time step = kSecond / 4 * (static_cast<int>(random() % 21) - 10);
    total += step;
    moment = kThirtyOneFrames.Advance(moment, step, Loop::kRepeat);
    ASSERT_EQ(moment, kThirtyOneFrames.Locate(total, Loop::kRepeat));
  }
}

}  // namespace
}  // namespace posed
