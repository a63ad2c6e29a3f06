// The base and the one-shot.

#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::BeginDrivenOneShot;
using command::DriveOneShot;
using command::LoopClip;
using command::PlayOneShot;
using command::Seek;
using command::StopOneShot;

Clip Swing() { return Rises("swing", 20, 30, 1, {{0.25, "whoosh"}, {0.4, "hit", 0.95}}); }

TEST(Base, FadesDefaultToFifteenHundredthsOfASecond) {
  GraphStage stage;
  stage.Do(LoopClip{"ten"});
  EXPECT_NEAR(stage.HeightAfter(3), 10.0 / 3, kClose);
  EXPECT_NEAR(stage.HeightAfter(6), 10, kClose);
  EXPECT_FALSE(stage.base().fader.fading());
}

TEST(Base, LoopingAClipRestartsIt) {
  GraphStage stage;
  stage.Do(LoopClip{.clip = "rise", .fade = 0});
  EXPECT_NEAR(stage.HeightAfter(90), 0.5, kClose);
  stage.Do(LoopClip{.clip = "rise", .fade = 0});
  EXPECT_NEAR(stage.HeightAfter(6), 0.1, kClose);
  stage.Do(LoopClip{.clip = "rise", .fade = 0, .speed = -2, .start_time = 0.7});
  EXPECT_NEAR(stage.HeightAfter(6), 0.5, kClose);
}

TEST(Base, AClipThatSaysSoPingPongsHoweverItIsStarted) {
  Clip sway = Rises("sway", 0, 1);
  sway.loop = Loop::kPingPong;
  GraphStage stage("base: {clip: sway}", {sway});
  EXPECT_NEAR(stage.HeightAfter(75), 0.75, kClose);
  stage.Do(LoopClip{.clip = "sway", .fade = 0});
  EXPECT_NEAR(stage.HeightAfter(75), 0.75, kClose);
}

TEST(Base, AFadeAskedForOnEveryTickIsNotRestarted) {
  GraphStage stage;
  for (int tick = 1; tick <= 12; ++tick) {
    EXPECT_EQ(stage.Do(LoopClip{.clip = "ten", .fade = 0.2}), Handle{1});
    EXPECT_NEAR(stage.HeightAfter(1), 10.0 * tick / 12, kClose) << tick;
  }
}

TEST(Base, SeekingFiresNoMarkersAndGivesNoRootMotion) {
  Clip walk = Travels("walk", 2);
  walk.events = {{0.25, "step"}, {0.4, "air", 0.9}};
  GraphStage stage("version: 1", {walk});
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  stage.Do(LoopClip{.clip = "walk", .fade = 0});
  stage.Run(6);
  stage.Do(Seek{2.5});
  stage.Run(6);
  stage.Do(Seek{0.1, true});
  stage.Run(3);
  EXPECT_EQ(stage.Told(), (Lines{"7 open air", "13 cut air"}));
  EXPECT_TRUE(Near(stage.actor().view().placement.position, {0, 0, 0.5}));
  EXPECT_NEAR(ToSeconds(stage.base().fader.current()->clip()->playhead.time()), 0.15, 1e-9);
}

TEST(Base, ItAndTheMixerTakeOverFromEachOtherWithoutADipToRest) {
  GraphStage stage;
  stage.Do(command::Play{"ten"});
  stage.Do(LoopClip{.clip = "twenty", .fade = 0.2});
  EXPECT_NEAR(stage.HeightAfter(6), 15, kClose);
  EXPECT_NEAR(stage.HeightAfter(6), 20, kClose);
  EXPECT_TRUE(stage.actor().mixer().playbacks().empty());
  stage.Do(command::SwitchTo{"hundred", 0.2});
  EXPECT_NEAR(stage.HeightAfter(6), 60, kClose);
  EXPECT_NEAR(stage.HeightAfter(6), 100, kClose);
  EXPECT_TRUE(stage.base().idle());
  stage.Do(LoopClip{"ten"});
  stage.Run(20);
  stage.Do(command::ResetMixer{});
  EXPECT_EQ(stage.height(), 0);
}

TEST(Base, AnAdditiveClipIsComposedOverTheRestPose) {
  Clip lift = MakeClip("lift", {Moves(kLeg, {{0, {0, 4, 0}}})});
  lift.additive = true;
  GraphStage stage("version: 1", {lift});
  stage.Do(LoopClip{.clip = "ten", .fade = 0});
  stage.Do(LoopClip{.clip = "lift", .fade = 0.2});
  EXPECT_NEAR(stage.HeightAfter(6), 7, kClose);
  stage.Run(6);
  EXPECT_TRUE(Near(stage.pose().local[kLeg].translation, {1, 4, 0}));
}

TEST(OneShot, AMarkerOnItsEndFiresOnceAndOnTime) {
  for (const auto& [seconds, tick] : {std::pair(0.3F, 18), {0.7F, 42}, {1.0F, 60}}) {
    GraphStage stage("version: 1", {Rises("shot", 0, 1, seconds, {{seconds, "end"}})});
    stage.Do(PlayOneShot{"shot"});
    stage.Run(600);
    EXPECT_EQ(stage.Told(),
              (Lines{fmt::format("{} end", tick), fmt::format("{} ended shot", tick)}));
  }
}

TEST(OneShot, FadesInFromAndOutToABaseThatKeepsAdvancing) {
  GraphStage stage("version: 1", {Rises("slow", 0, 10, 10), Swing()});
  stage.Do(LoopClip{.clip = "slow", .fade = 0});
  stage.Do(PlayOneShot{.clip = "swing", .start_time = 0.5, .fade_in = 0.2, .fade_out = 0.4});
  EXPECT_NEAR(stage.HeightAfter(6), (0.1 + 26) / 2, kClose);
  EXPECT_NEAR(stage.HeightAfter(24), 30, kClose);
  EXPECT_FALSE(stage.one_shot().playing());
  EXPECT_NEAR(stage.HeightAfter(12), (0.7 + 30) / 2, kClose);
  EXPECT_NEAR(stage.HeightAfter(18), 1, kClose);
  EXPECT_EQ(stage.Told(), (Lines{"1 open hit", "27 close hit", "30 ended swing"}));
  EXPECT_TRUE(stage.one_shot().idle());
}

TEST(OneShot, PlaysBackwardsFromItsEnd) {
  GraphStage stage;
  stage.Do(PlayOneShot{.clip = "rise", .speed = -2, .fade_in = 0});
  EXPECT_NEAR(stage.HeightAfter(6), 0.8, kClose);
  stage.Run(60);
  EXPECT_EQ(stage.Told(), Lines{"30 ended rise"});
}

TEST(OneShot, AnotherIsDeclinedAndNotQueued) {
  GraphStage stage;
  stage.Do(PlayOneShot{"ten"});
  const uint64_t before = stage.world().StateHash();
  EXPECT_TRUE(stage.Declines(PlayOneShot{"twenty"}));
  EXPECT_TRUE(stage.Declines(BeginDrivenOneShot{"twenty"}));
  EXPECT_EQ(stage.world().StateHash(), before);
  EXPECT_EQ(stage.HeightAfter(120), 0);
  EXPECT_EQ(stage.Told(), Lines{"60 ended ten"});
}

TEST(OneShot, ADeclinedOneDoesNotUndoAnAllOrNothingBatch) {
  GraphStage stage;
  const Batch batch{{{Stage::kActor, PlayOneShot{"ten"}}, {Stage::kActor, PlayOneShot{"ten"}}},
                    true};
  EXPECT_NE(Must(Must(stage.world().Apply(batch)).outcomes[1]).declined, nullptr);
  EXPECT_TRUE(stage.one_shot().playing());
}

TEST(OneShot, TheNextMayFollowAtOnceWithNoGlimpseOfTheBase) {
  GraphStage stage;
  stage.Do(PlayOneShot{"ten"});
  stage.Run(60);
  stage.Do(PlayOneShot{.clip = "twenty", .fade_in = 0.2});
  EXPECT_NEAR(stage.HeightAfter(6), 15, kClose);
}

TEST(OneShot, StoppingIsImmediateOrFadesFromTheVisiblePose) {
  GraphStage stage("version: 1", {Swing()});
  stage.Do(PlayOneShot{"swing"});
  EXPECT_NEAR(stage.HeightAfter(36), 26, kClose);
  stage.Do(StopOneShot{0.2});
  EXPECT_NEAR(stage.HeightAfter(3), 26 * 0.75, kClose);
  stage.Do(StopOneShot{5});
  EXPECT_NEAR(stage.HeightAfter(3), 13, kClose);
  stage.Do(StopOneShot{0});
  EXPECT_EQ(stage.height(), 0);
  stage.Run(60);
  EXPECT_EQ(stage.Told(), (Lines{"15 whoosh", "24 open hit", "37 cut hit", "37 stopped swing"}));
}

TEST(OneShot, StoppingOneThatHasEndedLeavesItsFadeAlone) {
  GraphStage stage;
  stage.Do(PlayOneShot{.clip = "ten", .fade_out = 0.1});
  stage.Run(60);
  stage.Do(StopOneShot{5});
  EXPECT_NEAR(stage.HeightAfter(3), 5, kClose);
}

TEST(OneShot, ItTakesOverEventsAndRootMotionAsItHidesTheBase) {
  Clip walk = Travels("walk", 1);
  walk.events = {{0.5, "step"}};
  for (const bool in_mixer : {false, true}) {
    GraphStage stage("version: 1", {walk, Travels("dash", 5)});
    stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
    in_mixer ? stage.Do(command::Play{.clip = "walk", .weight = 4})
             : stage.Do(LoopClip{.clip = "walk", .fade = 0});
    stage.Do(PlayOneShot{.clip = "dash", .fade_in = 0.2, .fade_out = 0});
    stage.Run(6);
    EXPECT_NEAR(stage.actor().view().root_motion.delta.translation.z * 60, 3, 1e-4);
    stage.Run(94);
    EXPECT_NEAR(stage.actor().view().root_motion.delta.translation.z * 60, 1, 1e-4);
    EXPECT_EQ(stage.Told(), (Lines{"60 ended dash", "90 step"}));
  }
}

TEST(OneShot, DespawningEndsIt) {
  GraphStage stage("version: 1", {Swing()});
  stage.Do(PlayOneShot{.clip = "swing", .start_time = 0.5});
  stage.Run(1);
  stage.Do(command::Despawn{});
  stage.Run(1);
  EXPECT_EQ(stage.Told(), (Lines{"1 open hit", "2 cut hit", "2 stopped swing"}));
}

TEST(DrivenOneShot, TheCallerOwnsTheClockAndItHoldsUntilStopped) {
  GraphStage stage("version: 1", {Swing()});
  stage.Do(BeginDrivenOneShot{"swing"});
  EXPECT_NEAR(stage.HeightAfter(30), 20, kClose);
  EXPECT_EQ(stage.one_shot().shot, Slot::Shot::kDriven);
  stage.Do(DriveOneShot{0.5});
  EXPECT_NEAR(stage.height(), 25, kClose);
  stage.Run(1);
  stage.Do(DriveOneShot{7});
  EXPECT_NEAR(stage.HeightAfter(200), 30, kClose);
  EXPECT_TRUE(stage.Declines(PlayOneShot{"ten"}));
  EXPECT_EQ(stage.Told(), (Lines{"31 whoosh", "31 open hit", "32 close hit"}));
  stage.Do(DriveOneShot{-1});
  EXPECT_NEAR(stage.HeightAfter(1), 20, kClose);
  EXPECT_EQ(stage.Told(), (Lines{"232 open hit", "232 close hit", "232 whoosh"}));
  stage.Do(StopOneShot{0});
  EXPECT_EQ(stage.height(), 0);
}

TEST(DrivenOneShot, ItsTranslationMovesTheRootsOnceAndNeverTheActor) {
  GraphStage stage("version: 1", {Travels("walk", 2)});
  stage.Do(command::Place{{.rotation = Ry(90), .scale = 3}});
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  stage.Do(BeginDrivenOneShot{"walk"});
  for (int tick = 1; tick <= 5; ++tick) {
    stage.Do(DriveOneShot{0.1 * tick, {0.5, 0, 0}});
    stage.Run(2);
  }
  EXPECT_TRUE(Near(stage.pose().model[kHand].origin, {0.5, 2, 0}));
  EXPECT_EQ(stage.actor().view().placement.position, DVec3(0));
}

TEST(DrivenOneShot, ItsFadeRunsOnWorldTime) {
  GraphStage stage;
  stage.Do(LoopClip{.clip = "ten", .fade = 0});
  stage.Do(BeginDrivenOneShot{"twenty", 0.2, {0.9, {0, 0, 4}}});
  EXPECT_NEAR(stage.HeightAfter(6), 15, kClose);
  EXPECT_TRUE(Near(stage.pose().model[kRoot].origin, {0, 0, 2}));
}

TEST(Slots, BadInputIsRefusedAndChangesNothing) {
  using enum ErrorCode;
  GraphStage stage;
  const double nan = std::nan("");
  EXPECT_TRUE(stage.Refuses(LoopClip{"tan"}, kNotFound, "did you mean 'ten'"));
  EXPECT_TRUE(stage.Refuses(LoopClip{"ten", "arms"}, kNotFound, "no layer 'arms'"));
  EXPECT_TRUE(stage.Refuses(LoopClip{.clip = "ten", .fade = -1}, kInvalid, "fade time"));
  EXPECT_TRUE(stage.Refuses(LoopClip{.clip = "ten", .speed = nan}, kInvalid, "speed"));
  EXPECT_TRUE(stage.Refuses(PlayOneShot{.clip = "ten", .start_time = nan}, kInvalid, "time"));
  EXPECT_TRUE(stage.Refuses(PlayOneShot{.clip = "ten", .fade_out = nan}, kInvalid, "fade time"));
  EXPECT_TRUE(
      stage.Refuses(BeginDrivenOneShot{"ten", 0, {0, {nan, 0, 0}}}, kInvalid, "translation"));
  EXPECT_TRUE(stage.Refuses(DriveOneShot{}, kWrongState, "no driven one-shot"));
  EXPECT_TRUE(stage.Refuses(Seek{0.5}, kWrongState, "the base plays no clip"));
  EXPECT_TRUE(stage.Refuses(command::PlayState{"idle"}, kNotFound, "no state machine"));
  stage.Do(PlayOneShot{"ten"});
  EXPECT_TRUE(stage.Refuses(DriveOneShot{}, kWrongState, "no driven one-shot"));
  EXPECT_TRUE(stage.Refuses(StopOneShot{nan}, kInvalid, "fade time"));
}

TEST(Base, AnAppliedPoseShowsWhereverNeitherItNorTheOneShotDrives) {
  GraphStage stage;
  stage.Do(command::LoopClip{"bend", "", 0});
  stage.Do(command::ApplyClip{"twenty"});
  EXPECT_NEAR(stage.HeightAfter(1), 20, kClose);
  stage.Do(command::PlayOneShot{"bend"});
  EXPECT_NEAR(stage.HeightAfter(30), 20, kClose);
  stage.Do(command::LoopClip{"ten", "", 0});
  EXPECT_NEAR(stage.HeightAfter(90), 10, kClose);
}

TEST(Base, ItIsSoughtWhenItIsTheMixer) {
  GraphStage stage("version: 1", {Rises("slow", 0, 1, 4)});
  stage.Do(command::Play{"slow"});
  stage.Do(Seek{1});
  EXPECT_NEAR(stage.height(), 0.25, kClose);
  stage.Do(Seek{0.5, true});
  EXPECT_NEAR(stage.height(), 0.5, kClose);
}

TEST(Base, ASynchronizedMixerIsSoughtByItsHeaviestLoop) {
  GraphStage stage("version: 1", {Rises("slow", 0, 1, 4), Rises("slower", 0, 1, 8)});
  stage.Do(command::SetMixer{.synchronized = true});
  stage.Do(command::Play{.clip = "slow", .loop = Loop::kRepeat, .weight = 0.75F});
  stage.Do(command::Play{.clip = "slower", .loop = Loop::kRepeat, .weight = 0.25F});
  stage.Do(Seek{1});
  EXPECT_NEAR(stage.height(), 0.25, kClose);
}

TEST(Base, LoopingAClipThatIsFadingInAtAnotherSpeedRestartsIt) {
  GraphStage stage;
  stage.Do(command::LoopClip{"rise"});
  stage.Run(5);
  stage.Do(command::LoopClip{.clip = "rise", .speed = 0.5});
  EXPECT_NEAR(stage.HeightAfter(60), 0.5, kClose);
}

}  // namespace
}  // namespace posed::test
