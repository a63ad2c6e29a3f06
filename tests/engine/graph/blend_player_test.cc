#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::Seek;
using command::SelectBlendSpace;
using command::SetBlendParameter;
using command::SetParameter;

constexpr std::string_view kBlendGraph = R"(
parameters: {x: float, y: float, unused: float}
blend_spaces:
  line:
    parameters: x
    samples: [{clip: ten, at: 0}, {clip: twenty, at: 1}, {clip: hundred, at: 3}]
  plane:
    id: 77
    parameters: [x, y]
    samples: [{clip: ten, at: [0, 0]}, {clip: twenty, at: [1, 0]}, {clip: hundred, at: [0, 1]}]
  smooth: {parameters: x, smoothing: 0.5, samples: [{clip: ten, at: 0}, {clip: twenty, at: 1}]}
  plain: {parameters: x, samples: [{clip: short, at: 0}, {clip: long, at: 1}]}
  synced: {parameters: x, sync: [left, right], samples: [{clip: short, at: 0}, {clip: long, at: 1}]}
  travel:
    parameters: x
    samples: [{clip: walk, at: 0}, {clip: run, at: 1}, {clip: run, at: 2, speed: 2}]
  creep: {parameters: x, sync: left, samples: [{clip: idle, at: 0}, {clip: short, at: 1}]}
  poses: {parameters: x, samples: [{clip: pose, at: 0}, {clip: short, at: 1}]}
)";

// The two rise by 1 a second, so that a height is a mean of their times.
class BlendTest : public ::testing::Test, public GraphStage {
 protected:
  BlendTest()
      : GraphStage(kBlendGraph,
                   {Rises("short", 0, 1, 1, {{0.25, "left"}, {0.75, "right"}}),
                    Rises("long", 0, 2, 2, {{0.4, "right"}, {1, "sway", 1.5}, {1.8, "left"}}),
                    Rises("idle", 0, 0, 6), Travels("walk", 1), Travels("run", 4),
                    MakeClip("pose", {Moves(kLeg, {{0, {1, 7, 0}}})})}) {}

  using GraphStage::Run;

  const BlendPlayer& blend() const { return *base().fader.current()->blend(); }
  double TimeOf(int sample) const { return ToSeconds(blend().MomentOf(sample).offset); }

  void Select(const std::string& space, double x) {
    Do(SetParameter{"x", x});
    Do(SelectBlendSpace{space});
  }

  std::vector<WorldEvent> TakeMarkers(const std::string& text) {
    std::vector<WorldEvent> events = TakeEvents();
    std::erase_if(events, [&](const WorldEvent& event) {
      return event.what.payload() == nullptr || *event.what.payload() != Payload(text);
    });
    return events;
  }
};

TEST_F(BlendTest, OneDimensionBlendsItsNeighboursAndClampsAtTheEnds) {
  Select("line", 0.25);
  EXPECT_NEAR(height(), 12.5, kClose);
  for (const auto& [x, want] : {std::pair(2.0, 60), {-5, 10}, {9, 100}, {1, 20}}) {
    Do(SetBlendParameter{"x", x});
    EXPECT_NEAR(height(), want, kClose) << x;
  }
}

TEST_F(BlendTest, TwoDimensionsAreClampedToTheHull) {
  Select("plane", 0.25);
  Do(SetParameter{"y", 0.5});
  EXPECT_NEAR(HeightAfter(1), 2.5 + 5 + 50, kClose);
  Do(SetBlendParameter{"x", 3});
  Do(SetBlendParameter{"y", 3});
  EXPECT_NEAR(height(), 60, kClose);
  EXPECT_NEAR(blend().shares().value.x, 0.5, 1e-6);
}

TEST_F(BlendTest, ASpaceIsChosenByNameOrById) {
  Do(SelectBlendSpace{uint32_t{77}});
  EXPECT_EQ(blend().space().name, "plane");
  Do(SelectBlendSpace{uint32_t{1}});
  EXPECT_EQ(blend().space().name, "line");
  EXPECT_TRUE(Refuses(SelectBlendSpace{uint32_t{2}}, ErrorCode::kNotFound, "the id 2"));
  EXPECT_TRUE(Refuses(SelectBlendSpace{"lime"}, ErrorCode::kNotFound, "did you mean 'line'"));
}

TEST_F(BlendTest, ClipsShareOnePhaseAndAPassTakesTheMeanOfTheirPeriods) {
  Select("plain", 0.5);
  Run(45);
  EXPECT_NEAR(blend().phase(), 0.5, 1e-9);
  EXPECT_NEAR(height(), (0.5 + 1) / 2, kClose);
}

TEST_F(BlendTest, TheValueKeepsThePhaseAndAnotherSpaceResetsItWithNoFade) {
  Select("plain", 0);
  Run(30);
  Do(SetBlendParameter{"x", 1});
  EXPECT_NEAR(height(), 1, kClose);
  Do(SelectBlendSpace{"plain"});
  EXPECT_NEAR(blend().phase(), 0.5, 1e-9);
  Do(SelectBlendSpace{"line"});
  EXPECT_EQ(blend().phase(), 0);
  EXPECT_NEAR(height(), 20, kClose);
}

TEST_F(BlendTest, SelectingLeavesAOneShotAlone) {
  Do(command::PlayOneShot{.clip = "hundred", .fade_in = 0, .fade_out = 0});
  Select("line", 0);
  EXPECT_NEAR(HeightAfter(60), 100, kClose);
  EXPECT_NEAR(HeightAfter(1), 10, kClose);
}

TEST_F(BlendTest, ThePhaseCanBeSoughtFromZeroToOne) {
  Select("plain", 1);
  Run(1);
  Do(Seek{0.6, true});
  EXPECT_NEAR(HeightAfter(1), 1.2 + 1.0 / 60, kClose);
  Do(Seek{1, true});
  EXPECT_NEAR(height(), 2, kClose);
  Run(1);
  EXPECT_EQ(Told(), (Lines{"2 open sway", "3 cut sway"}));
  EXPECT_TRUE(Refuses(Seek{1.1, true}, ErrorCode::kInvalid, "the phase is 1.1"));
  EXPECT_TRUE(Refuses(Seek{0.5}, ErrorCode::kInvalid, "seek it by phase"));
}

TEST_F(BlendTest, AParameterThatIsUnknownOrWhoseSpaceIsInactiveIsAnError) {
  EXPECT_TRUE(Refuses(SetBlendParameter{"x", 1}, ErrorCode::kWrongState, "'x'"));
  Select("line", 0);
  EXPECT_TRUE(Refuses(SetBlendParameter{"y", 1}, ErrorCode::kWrongState, "'y'"));
  EXPECT_TRUE(Refuses(SetBlendParameter{"speed", 1}, ErrorCode::kNotFound, "'speed'"));
  EXPECT_TRUE(Refuses(SetBlendParameter{"x", std::nan("")}, ErrorCode::kInvalid, "nan"));
}

TEST_F(BlendTest, SyncMarkersAreMetTogether) {
  Select("synced", 0.5);
  Do(Seek{0.25, true});
  EXPECT_NEAR(TimeOf(0), 0.25, 1e-6);
  EXPECT_NEAR(TimeOf(1), 1.8, 1e-6);
  // From left to right takes them 0.5 s and 0.6 s.
  Run(33);
  EXPECT_NEAR(TimeOf(0), 0.75, 1e-6);
  EXPECT_NEAR(TimeOf(1), 0.4, 1e-6);
}

TEST_F(BlendTest, AClipAloneKeepsItsOwnPaceBetweenUnevenMarkers) {
  Select("synced", 1);
  const double start = TimeOf(1);
  for (int tick = 1; tick <= 150; ++tick) {
    Run(1);
    ASSERT_NEAR(std::remainder(TimeOf(1) - start - tick / 60.0, 2), 0, 1e-6) << tick;
  }
}

TEST_F(BlendTest, OnlyTheHeaviestClipFires) {
  Select("synced", 0.3);
  Run(780);  // Ten passes of 1.3 s.
  const std::vector<WorldEvent> steps = TakeMarkers("left");
  ASSERT_EQ(steps.size(), 10U);
  for (const WorldEvent& step : steps) {
    EXPECT_NEAR(step.what.weight, 0.7, 1e-6);
    EXPECT_EQ(step.what.words->name, "short");
  }
}

TEST_F(BlendTest, FeetAlternateHoweverOftenTheHeaviestClipChanges) {
  Select("synced", 0);
  std::mt19937 random(1);
  for (int tick = 0; tick < 3000; ++tick) {
    Do(SetParameter{"x", Uniform(random, 0, 1)});
    Run(1);
  }
  std::string next = "left";
  int steps = 0;
  int open = 0;
  for (const WorldEvent& event : TakeEvents()) {
    open += event.what.kind == EventKind::kWindowOpened;
    open -= event.what.kind == EventKind::kWindowClosed;
    ASSERT_TRUE(open == 0 || open == 1);
    if (event.what.kind != EventKind::kMarker) continue;
    ASSERT_EQ(*event.what.payload(), Payload(next));
    next = next == "left" ? "right" : "left";
    ++steps;
  }
  // At x, its two halves take 0.5 + 0.1 x and 0.5 + 0.9 x seconds, and it is their rates that
  // average.
  EXPECT_NEAR(steps, 2 * 50 / (0.1 / std::log(1.2) + 0.9 / std::log(2.8)), 2);
}

TEST_F(BlendTest, RootMotionIsBlendedByWeightAndASamplesSpeedCounts) {
  Do(command::SetRootMotion{RootMotionMode::kApplied});
  Select("travel", 0.5);
  Run(120);
  EXPECT_TRUE(Near(actor().view().placement.position, {0, 0, 5}));
  Do(SetParameter{"x", 2.0});
  Run(60);
  EXPECT_TRUE(Near(actor().view().placement.position, {0, 0, 13}));
}

TEST_F(BlendTest, SeekingGivesNoRootMotion) {
  Do(command::SetRootMotion{RootMotionMode::kApplied});
  Select("travel", 0);
  Do(Seek{0.5, true});
  Run(6);
  EXPECT_TRUE(Near(actor().view().placement.position, {0, 0, 0.1}));
}

TEST_F(BlendTest, SmoothingFollowsTheParameterExponentially) {
  Select("smooth", 0);
  Do(SetParameter{"x", 50.0});  // It heads for the hull, and not for what lies beyond.
  EXPECT_NEAR(HeightAfter(30), 20 - 10 / std::exp(1), kClose);
  Run(400);
  EXPECT_EQ(blend().shares().count, 1);
}

TEST_F(BlendTest, AClipWithNoSyncMarkersSetsThePaceOnlyWhileItIsNearlyAlone) {
  Select("creep", 0);
  for (const auto& [x, period] : {std::pair(0.0, 6.0), {0.05, 2.9 / 0.525}, {0.1, 1}, {0.5, 1}}) {
    Do(SetBlendParameter{"x", x});
    EXPECT_NEAR(blend().Period(), period, 1e-5) << x;
  }
}

TEST_F(BlendTest, ASinglePoseDoesNotHurryThePhase) {
  Select("poses", 0.5);
  EXPECT_NEAR(HeightAfter(30), (7 + 0.5) / 2, kClose);
  Do(SetParameter{"x", 0.0});
  EXPECT_NEAR(HeightAfter(15), 7, kClose);
  EXPECT_NEAR(blend().phase(), 0.75, 1e-9);  // Alone, it takes a second over a pass.
}

TEST(BlendPlayer, AStateThatPlaysOneHasExitTimesAndHandsOnItsPhase) {
  constexpr std::string_view kMachine = R"(
parameters: {x: float}
blend_spaces: {s: {parameters: x, samples: [{clip: pose, at: 0}, {clip: long, at: 1}]}}
machines:
  m:
    states: {move: {blend_space: s}, next: rise}
    transitions: [{from: move, to: next, exit_time: 0.25, sync: true, duration: 0}]
base: {machine: m})";
  for (const auto& [x, ticks] : {std::pair(0.0, 15), {1, 30}}) {
    GraphStage stage(kMachine,
                     {MakeClip("pose", {Moves(kLeg, {{0, {1, 7, 0}}})}), Rises("long", 0, 2, 2)});
    stage.Do(SetParameter{"x", x});
    stage.Run(ticks);
    EXPECT_EQ(stage.state(), "move");
    EXPECT_NEAR(stage.HeightAfter(15), 0.5, kClose);
  }
}

TEST(BlendPlayer, AnyCutOfTimeInEitherDirectionEndsInOnePlace) {
  constexpr std::string_view kMachine = R"(
parameters: {x: {type: float, initial: 0.25}, pace: float}
blend_spaces: {s: {parameters: x, sync: step, samples: [{clip: a, at: 0}, {clip: b, at: 1}]}}
machines: {m: {states: {move: {blend_space: s, speed: pace}}}}
base: {machine: m})";
  const std::vector clips = {Rises("a", 0, 1, 1, {{0.1, "step"}, {0.3, "step"}}),
                             Rises("b", 0, 1, 2, {{1, "step"}, {1.9, "step"}})};
  for (const double pace : {7.0, -7.0}) {
    for (const int rate : {1, 60}) {
      GraphStage stage(kMachine, clips, rate);
      stage.Do(SetParameter{"pace", pace});
      stage.Run(5 * rate);  // 28 passes of 1.25 s.
      EXPECT_NEAR(stage.base().fader.current()->Passes(), 4 * pace, 1e-9);
      EXPECT_EQ(std::ranges::count_if(stage.Told(), [](auto& s) { return s.ends_with("step"); }),
                56);
    }
  }
}

}  // namespace
}  // namespace posed::test
