#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::Inertialize;
using command::LoopClip;
using command::PlayOneShot;
using command::SetInertialization;

constexpr std::string_view kCutGraph = R"(
parameters: {x: float, go: trigger}
blend_spaces: {line: {parameters: x, samples: [{clip: twenty, at: 0}, {clip: hundred, at: 1}]}}
machines:
  m:
    states: {a: ten, b: twenty}
    transitions: [{from: a, to: b, when: go, duration: 0.5, blend: inertialize}]
base: {clip: ten}
layers: {top: })";

// What a critically damped spring has left of a gap of 1, at that part of its settle time.
double Left(double part) { return (1 + 8 * part) * std::exp(-8 * part); }

class InertializationTest : public ::testing::Test, public GraphStage {
 protected:
  InertializationTest() : GraphStage(kCutGraph, Clips()) {
    Do(SetInertialization{true});
    Run(1);
  }
  using GraphStage::Run;

  static std::vector<Clip> Clips() {
    Track grip = MakeTrack(TargetOf(*Stick(), kHand), Channel::kCurves, 2);
    grip.times = {0};
    grip.values = {1, 1};
    return {MakeClip("odd", {Scales(kLeg, {{0, {3, 3, 3}}}), Turns(kArm, {{0, Rz(170)}}), grip}),
            MakeClip("far_side", {Turns(kArm, {{0, Rz(-170)}})}), Rises("fast", 10, 16)};
  }

  bool inertializing() const { return actor().stack().inertializing(); }
  size_t samples() const { return frame().recipe(0).samples.size(); }
};

TEST_F(InertializationTest, OnlyTheNewSourceIsSampledAndASpringClosesTheGap) {
  Do(LoopClip{"twenty", "", 1});
  EXPECT_NEAR(height(), 10, kClose);
  for (int tick = 1; tick < 60; ++tick) {
    EXPECT_NEAR(HeightAfter(1), 20 - 10 * Left(tick / 60.0), 0.005 * 10) << tick;
    EXPECT_EQ(samples(), 1U);
    EXPECT_TRUE(inertializing());
  }
  EXPECT_NEAR(height(), 20, 0.01 * 10);
  EXPECT_NEAR(HeightAfter(1), 20, 1e-4);
  EXPECT_FALSE(inertializing());
  EXPECT_EQ(frame().recipe(0).steps.size(), 1U);
}

TEST_F(InertializationTest, ACrossFadeToWhatHasJustBeenPlayedStartsFromWhatWasShown) {
  const Handle from = Must(Try(command::Play{"ten"})).handle;
  Run(2);
  const Handle to = Must(Try(command::Play{"twenty"})).handle;
  Do(command::CrossFade{from, to, 1});
  EXPECT_NEAR(HeightAfter(1), 20 - 10 * Left(1 / 60.0), 0.005 * 10);
}

TEST_F(InertializationTest, SoDoesOneToWhatHasJustBeenCutTo) {
  const Handle from = Must(Try(command::Play{"ten"})).handle;
  Run(2);
  const Handle to = Must(Try(command::Play{.clip = "twenty", .fade = 1})).handle;
  Do(command::CrossFade{from, to, 1});
  EXPECT_NEAR(HeightAfter(1), 20 - 10 * Left(1 / 60.0), 0.005 * 10);
}

TEST_F(InertializationTest, TheOldVelocityCarriesOn) {
  Do(LoopClip{"fast", "", 0});
  Run(30);
  Do(LoopClip{"ten", "", 1});
  // A gap of 3 that grows by 6 a second.
  EXPECT_NEAR(HeightAfter(6), 10 + 3 * Left(0.1) + 6 * 0.1 * std::exp(-0.8), 0.01);
}

TEST_F(InertializationTest, ItCoversTranslationAndRotationOnly) {
  Do(LoopClip{"odd", "", 1});
  EXPECT_NEAR(height(), 10, kClose);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, kNoRotation));
  EXPECT_TRUE(Near(pose().local[kLeg].scale, {3, 3, 3}));
  EXPECT_NEAR(pose().curves[0], 1, 1e-4);
  Run(59);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(170), 0.01 * Radians(170) / 2));
}

TEST_F(InertializationTest, ARotationSettlesTheShorterWayRound) {
  Do(LoopClip{"odd", "", 0});
  Do(LoopClip{"far_side", "", 1});
  Run(12);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(190 - 20 * Left(0.2)), 1e-3));
}

TEST_F(InertializationTest, AOneShotBeginsAndFinishesWithACut) {
  Do(PlayOneShot{.clip = "twenty", .fade_in = 0.5, .fade_out = 1});
  EXPECT_NEAR(HeightAfter(6), 20 - 10 * Left(0.2), kClose);
  EXPECT_EQ(samples(), 1U);
  EXPECT_NEAR(HeightAfter(54), 20, kClose);
  EXPECT_NEAR(HeightAfter(6), 10 + 10 * Left(0.1), kClose);
  EXPECT_EQ(samples(), 1U);
}

TEST_F(InertializationTest, AChangeWithNoFadeTimeUsesTheActorsSetting) {
  Do(SetInertialization{.settle_time = 2});
  Do(command::SelectBlendSpace{"line"});
  EXPECT_NEAR(HeightAfter(12), 20 - 10 * Left(0.1), kClose);
  Run(200);
  Do(command::ResetMixer{});
  EXPECT_NEAR(HeightAfter(12), 20 * Left(0.1), kClose);
}

TEST_F(InertializationTest, TheMixersFadesBecomeCutsAndMayBeAskedForOnEveryTick) {
  for (const char* clip : {"twenty", "ten"}) {
    for (int tick = 1; tick <= 30; ++tick) {
      Do(command::SwitchTo{clip, 0.5});
      Run(1);
      EXPECT_EQ(samples(), 1U);
      EXPECT_EQ(inertializing(), tick < 30);
    }
  }
}

TEST_F(InertializationTest, ACallerCanAskForItBeforeACutOfItsOwn) {
  Do(LoopClip{"fast", "", 0, 0});
  Run(1);
  Do(Inertialize{1});
  Do(command::Seek{0.5});
  EXPECT_NEAR(HeightAfter(6), 13 - 3 * Left(0.1), kClose);
  Run(60);
  Do(command::Seek{1});  // It was for one tick.
  EXPECT_NEAR(height(), 16, kClose);

  Do(Inertialize{1});
  Do(LoopClip{"twenty", "", 0});
  EXPECT_NEAR(height(), 16, kClose);
}

TEST_F(InertializationTest, AJumpInAParameterCanBeSuchACut) {
  Do(command::SelectBlendSpace{"line"});
  Run(30);
  Do(Inertialize{1});
  Do(command::SetParameter{"x", 1.0});
  EXPECT_NEAR(HeightAfter(6), 100 - 80 * Left(0.1), 0.01);
}

TEST_F(InertializationTest, AskingDoesNothingWhileTheSwitchIsOff) {
  Do(SetInertialization{false});
  Do(Inertialize{1});
  Do(LoopClip{"twenty", "", 0});
  EXPECT_NEAR(height(), 20, kClose);
  EXPECT_FALSE(inertializing());
}

TEST_F(InertializationTest, ASeekInTheSameTickIsPartOfTheCut) {
  Do(LoopClip{"fast", "", 1});
  Do(command::Seek{0.5});
  EXPECT_NEAR(height(), 10, kClose);
}

TEST_F(InertializationTest, LayersKeepTheirOwnFades) {
  Do(LoopClip{"twenty", "top", 0.2});
  EXPECT_NEAR(HeightAfter(6), 15, kClose);
  EXPECT_FALSE(inertializing());
}

TEST_F(InertializationTest, ATransitionCanAskForItWhateverTheSwitchAndWhereverItRuns) {
  Do(SetInertialization{false});
  for (const char* layer : {"", "top"}) {
    Do(command::RunMachine{"m", "", layer, 0});
    Do(command::Trigger{"go"});
    EXPECT_NEAR(HeightAfter(3), 20 - 10 * Left(0.1), kClose) << layer;
    Run(60);
  }
}

TEST_F(InertializationTest, ALayersGapFollowsItsWeightAndEndsWithIt) {
  Do(command::RunMachine{"m", "", "top", 0});
  Do(command::Trigger{"go"});
  Run(3);
  Do(command::SetLayerWeight{"top", 0.5});
  EXPECT_NEAR(height(), 15 - 5 * Left(0.1), kClose);
  Do(command::StopLayer{"top", 0.05});
  EXPECT_NEAR(height(), 15 - 5 * Left(0.1), kClose);
  EXPECT_NEAR(HeightAfter(3), 10, 0.1 * 5);
  EXPECT_NEAR(HeightAfter(3), 10, kClose);
  EXPECT_TRUE(layer().idle());
}

TEST_F(InertializationTest, AClipThatIsPushedOutOfAFadeLeavesNoJumpInScalesOrCurves) {
  Do(SetInertialization{false});
  Do(LoopClip{"odd", "", 0});
  for (const char* clip : {"twenty", "hundred"}) {
    Do(LoopClip{clip, "", 0.1});
    Run(clip[0] == 't' ? 5 : 1);
  }
  const Pose before = pose();
  ASSERT_GT(before.curves[0], 0.1);
  Do(LoopClip{"fast", "", 1});
  Do(command::Seek{0.5});
  EXPECT_EQ(base().fader.voices().size(), Fader::kMaxVoices);
  EXPECT_NEAR(pose().curves[0], before.curves[0], 1e-4);
  EXPECT_TRUE(Near(pose().local[kLeg].scale, before.local[kLeg].scale));
}

TEST_F(InertializationTest, AnInterruptionFoldsIntoOneGap) {
  for (int tick = 0; tick < 100; ++tick) {
    Do(LoopClip{tick % 2 == 0 ? "twenty" : "ten", "", 1});
    Run(1);
    ASSERT_EQ(frame().recipe(0).steps.size(), 2U);
  }
  EXPECT_NEAR(height(), 15, 0.5);
}

TEST_F(InertializationTest, AnOldFrameKeepsItsPose) {
  Do(LoopClip{"twenty", "", 1});
  Frame old;
  world().Step(old);
  const Pose then = pose();
  Do(LoopClip{"hundred", "", 0.1});
  Run(100);
  EXPECT_EQ(Evaluate(old.recipe(0)), then);
}

}  // namespace
}  // namespace posed::test
