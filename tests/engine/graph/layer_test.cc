#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::LoopClip;
using command::PlayOneShot;
using command::Seek;
using command::SetLayerWeight;
using command::StopLayer;

constexpr std::string_view kLayerGraph = R"(
parameters: {strength: {type: float, initial: 1}, go: trigger}
machines:
  gestures:
    states: {none: , wave: {clip: twenty, loop: once}}
    transitions:
      - {from: none, to: wave, when: go, duration: 0.2}
      - {from: wave, to: none, exit_time: end, duration: 0.2}
base: {clip: ten}
layers:
  whole:
  masked: {mask: {leg: 0.5, hand: 1}}
  added: {mode: additive, weight: strength}
  against: {mode: additive, reference: {clip: rise, at: 0.25}, mask: {root: 0.5}}
)";

std::vector<Clip> Clips() {
  Clip twist = MakeClip("twist", {Turns(kArm, {{0, Rx(90)}})});
  Clip lift = MakeClip("lift", {Moves(kLeg, {{0, {0, 4, 0}}})});
  twist.additive = lift.additive = true;
  Track grip = MakeTrack(TargetOf(*Stick(), kHand), Channel::kCurves, 2);
  grip.times = {0};
  grip.values = {1, 1};
  return {twist,
          lift,
          Travels("walk", 3),
          MakeClip("all", {Moves(kLeg, {{0, {1, 20, 0}}}), Turns(kArm, {{0, Rz(90)}}),
                           Turns(kHand, {{0, Rx(40)}}), grip}),
          MakeClip("tilt", {Turns(kArm, {{0, Rx(90)}})}),
          Rises("swing", 20, 30, 1, {{0.4, "hit", 0.95}})};
}

class LayerTest : public ::testing::Test, public GraphStage {
 protected:
  LayerTest() : GraphStage(kLayerGraph, Clips()) {}
  using GraphStage::Run;

  void Show(const std::string& clip, const std::string& layer) { Do(LoopClip{clip, layer, 0}); }
  float WeightOf(int layer) const {
    return actor().stack().LayerWeight(actor().character().graph(), layer);
  }
};

TEST_F(LayerTest, AMaskWeighsJointsAndTheirCurves) {
  Show("all", "masked");
  EXPECT_NEAR(HeightAfter(100), 15, kClose);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, kNoRotation));
  EXPECT_TRUE(Near(pose().local[kHand].rotation, Rx(40)));
  EXPECT_NEAR(pose().curves[0], 1, 1e-4);
}

TEST_F(LayerTest, WhatItsClipDoesNotDriveShowsThrough) {
  Show("bend", "whole");
  EXPECT_NEAR(height(), 10, kClose);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(90)));
}

TEST_F(LayerTest, LayersGoInOrderOverTheOneShot) {
  Do(PlayOneShot{.clip = "hundred", .fade_in = 0});
  Show("lift", "added");
  Show("twenty", "masked");
  EXPECT_NEAR(height(), 60 + 4, kClose);
}

TEST_F(LayerTest, AnAdditiveRotationIsMultipliedOnTheRight) {
  Show("bend", "");
  for (const char* clip : {"twist", "tilt"}) {
    Show(clip, "added");
    EXPECT_TRUE(Near(pose().model[kHand].origin - pose().model[kArm].origin, {0, 0, 1})) << clip;
  }
}

TEST_F(LayerTest, AWholePoseInAnAdditiveLayerIsTakenAgainstTheReference) {
  Show("rise", "against");
  EXPECT_NEAR(HeightAfter(45), 10 + 0.5 * (0.75 - 0.25), kClose);
  Show("bend", "against");
  EXPECT_NEAR(height(), 10, kClose);
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(45)));
}

TEST_F(LayerTest, ItsWeightIsReadApartFromItsFade) {
  Do(SetLayerWeight{"whole", 0.5});
  Do(LoopClip{"twenty", "whole", 0.2});
  EXPECT_NEAR(HeightAfter(6), 12.5, kClose);
  EXPECT_EQ(WeightOf(0), 0.5);
  EXPECT_EQ(layer().fader.Coverage(), 0.5);
  for (int tick = 0; tick < 12; ++tick) {
    Do(SetLayerWeight{"whole", 1, 0.4});
    Run(1);
  }
  EXPECT_NEAR(height(), 17.5, kClose);
}

TEST_F(LayerTest, AParameterCanWeighItAndIsClamped) {
  Show("lift", "added");
  for (const auto& [strength, want] : {std::pair(0.25, 11), {7, 14}, {-1, 10}}) {
    Do(command::SetParameter{"strength", strength});
    EXPECT_NEAR(height(), want, kClose);
  }
}

TEST_F(LayerTest, ItsLoopRestarts) {
  Show("rise", "whole");
  EXPECT_NEAR(HeightAfter(90), 0.5, kClose);
  Show("rise", "whole");
  EXPECT_NEAR(HeightAfter(6), 0.1, kClose);
}

TEST_F(LayerTest, AOneShotIsDeclinedOnlyWhereItsLayerIsOccupied) {
  Show("twenty", "masked");
  EXPECT_TRUE(Declines(PlayOneShot{"swing", "masked"}));
  EXPECT_FALSE(Declines(PlayOneShot{"swing", "whole"}));
  EXPECT_TRUE(Declines(PlayOneShot{"swing", "whole"}));
  EXPECT_FALSE(Declines(PlayOneShot{"bend"}));
  Run(70);
  EXPECT_EQ(Told(), (Lines{"24 whole:open hit", "57 whole:close hit", "60 ended bend",
                           "60 whole:ended swing"}));
  EXPECT_FALSE(layer(0).playing());
  EXPECT_TRUE(layer(1).playing());
}

TEST_F(LayerTest, SeekingClampsAndShowsItAtFullFade) {
  Do(LoopClip{"rise", "whole", 5});
  Run(1);
  Do(Seek{2.5, false, "whole"});
  EXPECT_NEAR(height(), 1, kClose);
  Do(StopLayer{"whole", 1});
  Run(30);
  Do(Seek{-3, false, "whole"});
  EXPECT_NEAR(HeightAfter(45), 0.75, kClose);
  EXPECT_TRUE(layer().playing());
}

TEST_F(LayerTest, StoppingFadesIntoTheStackAndStoppingAgainDoesNotRestartTheFade) {
  Show("twenty", "whole");
  for (int tick = 1; tick <= 12; ++tick) {
    Do(StopLayer{"whole", 0.2});
    EXPECT_FALSE(layer().playing());
    EXPECT_NEAR(HeightAfter(1), 20 - 10.0 * tick / 12, kClose);
  }
  EXPECT_TRUE(layer().idle());
}

TEST_F(LayerTest, ItRunsAStateMachineWhoseEmptyStateShowsWhatLiesBeneath) {
  Do(command::RunMachine{"gestures", "", "whole"});
  EXPECT_NEAR(HeightAfter(10), 10, kClose);
  EXPECT_TRUE(Declines(PlayOneShot{"swing", "whole"}));
  Do(command::Trigger{"go"});
  EXPECT_NEAR(HeightAfter(6), 15, kClose);
  EXPECT_NEAR(HeightAfter(60), 15, kClose);
  Do(StopLayer{"whole"});
  Run(20);
  EXPECT_EQ(Told(), (Lines{"1 whole:enter none", "11 whole:leave none", "11 whole:enter wave",
                           "71 whole:leave wave", "71 whole:enter none", "77 whole:leave none"}));
  EXPECT_TRUE(layer().idle());
}

TEST_F(LayerTest, AtWeightZeroItFiresNothing) {
  Show("swing", "whole");
  Run(30);
  Do(SetLayerWeight{"whole", 0});
  Run(120);
  EXPECT_EQ(Told(), (Lines{"24 whole:open hit", "31 whole:cut hit"}));
}

TEST_F(LayerTest, ItNeverMovesTheActor) {
  Do(command::SetRootMotion{RootMotionMode::kApplied});
  Show("walk", "whole");
  Run(30);
  EXPECT_EQ(actor().view().placement.position, DVec3(0));
  EXPECT_TRUE(Near(pose().model[kRoot].origin, DVec3(0)));
}

TEST_F(LayerTest, BadInputIsRefusedAndChangesNothing) {
  using enum ErrorCode;
  EXPECT_TRUE(Refuses(StopLayer{"hole"}, kNotFound, "did you mean 'whole'"));
  EXPECT_TRUE(Refuses(StopLayer{""}, kNotFound, "no layer ''"));
  EXPECT_TRUE(Refuses(SetLayerWeight{"whole", 1.5}, kInvalid, "from 0 to 1"));
  EXPECT_TRUE(Refuses(SetLayerWeight{"whole", std::nanf("")}, kInvalid, "nan"));
  EXPECT_TRUE(Refuses(Seek{0, false, "whole"}, kWrongState, "layer 'whole' plays no clip"));
}

}  // namespace
}  // namespace posed::test
