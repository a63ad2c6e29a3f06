#include "engine/graph/mixer.h"

#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::CrossFade;
using command::Play;
using command::SetMixer;
using command::SetPlayback;
using command::Stop;
using command::SwitchTo;

std::shared_ptr<const Character> Clips() {
  Track grip = MakeTrack(TargetOf(*Stick(), kHand), Channel::kCurves, 2);
  grip.times = {0};
  grip.values = {1, 1};
  return StickCharacter({
      MakeClip("slide", {Moves(kLeg, {{0, {1, 0, 0}}, {1, {1, 0, 1}}})}),
      MakeClip("up", {Moves(kLeg, {{0, {1, 2, 0}}})}),
      MakeClip("out", {Moves(kLeg, {{0, {5, 0, 0}}})}),
      MakeClip("arm", {Turns(kArm, {{0, Rz(90)}})}),
      MakeClip("grow", {Scales(kLeg, {{0, {3, 1, 1}}})}),
      MakeClip("left", {Turns(kArm, {{0, Ry(170)}})}),
      MakeClip("left_negated", {Turns(kArm, {{0, -Ry(170)}})}),
      MakeClip("right", {Turns(kArm, {{0, Ry(-170)}})}),
      MakeClip("right_negated", {Turns(kArm, {{0, -Ry(-170)}})}),
      MakeClip("grip", {grip}),
  });
}

class MixerTest : public ::testing::Test, public Stage {
 protected:
  MixerTest() : Stage(Clips()) {}

  using Stage::Run;
  Vec3 leg() { return pose().local[kLeg].translation; }
  std::span<const Playback> playbacks() const { return actor().mixer().playbacks(); }
};

TEST_F(MixerTest, ClipsAreListedByName) {
  EXPECT_EQ(actor().character().animations().begin()->first, "arm");
  EXPECT_EQ(actor().character().animations().rbegin()->first, "up");
}

TEST_F(MixerTest, ClipsOnDifferentJointsBothPlayInFull) {
  Do(Play{"arm"});
  Do(Play{"up"});
  EXPECT_TRUE(Near(pose().model[kHand].origin, {-1, 1, 0}));
  EXPECT_TRUE(Near(leg(), {1, 2, 0}));
}

TEST_F(MixerTest, TheRestPoseTakesWhatIsLeftUnderOne) {
  for (const char* clip : {"up", "grow", "grip"}) Do(Play{.clip = clip, .weight = 0.25F});
  Do(Play{.clip = "arm", .weight = 0.5F});
  EXPECT_TRUE(Near(leg(), {1, 0.5, 0}));
  EXPECT_TRUE(Near(pose().local[kLeg].scale, {1.5, 1, 1}));
  EXPECT_TRUE(Near(pose().local[kArm].rotation, Rz(45)));
  EXPECT_EQ(pose().curves, (std::vector{0.25F, 0.625F}));
}

TEST_F(MixerTest, WeightsOverOneAreScaledDown) {
  Do(Play{.clip = "up", .weight = 3});
  Do(Play{.clip = "out", .weight = 1});
  EXPECT_TRUE(Near(leg(), {2, 1.5, 0}));
}

TEST_F(MixerTest, RotationsMeetAcrossTheShorterArcWhateverTheirSigns) {
  for (const char* left : {"left", "left_negated"}) {
    for (const char* right : {"right", "right_negated"}) {
      Do(command::ResetMixer{});
      Do(Play{.clip = left, .weight = 0.5F});
      Do(Play{.clip = right, .weight = 0.5F});
      EXPECT_TRUE(Near(pose().local[kArm].rotation, Ry(180))) << left << " " << right;
    }
  }
}

TEST_F(MixerTest, AOneKeyLoopHoldsItsPose) {
  Do(Play{"up"});
  Run(100);
  EXPECT_TRUE(Near(leg(), {1, 2, 0}));
}

TEST_F(MixerTest, PlayTakesALoopASpeedAndAStart) {
  Do(Play{.clip = "slide", .loop = Loop::kPingPong, .speed = 2, .start_time = 0.25});
  Run(30);
  EXPECT_NEAR(leg().z, 0.75, 1e-4);
  EXPECT_EQ(playbacks()[0].playhead.moment().pass, 1);
}

TEST_F(MixerTest, AClipThatPlaysOnceHoldsItsEndAndBackwardsStartsThere) {
  Do(SetMixer{.default_loop = Loop::kOnce});
  const Handle handle = Do(Play{"slide"});
  Run(59);
  EXPECT_FALSE(actor().mixer().Finished(playbacks()[0]));
  Run(41);
  EXPECT_TRUE(actor().mixer().Finished(playbacks()[0]));
  EXPECT_NEAR(leg().z, 1, 1e-4);
  Do(Stop{handle});
  Do(Play{.clip = "slide", .speed = -1});
  Run(15);
  EXPECT_NEAR(leg().z, 0.75, 1e-4);
}

TEST_F(MixerTest, AHandlesWeightSpeedAndTimeCanBeChanged) {
  const Handle handle = Do(Play{"slide"});
  Do(SetPlayback{.handle = handle, .weight = 0.5F, .speed = 0, .time = 3.5});
  Run(10);
  EXPECT_NEAR(leg().z, 0.25, 1e-4);
  Do(SetPlayback{.handle = handle, .speed = -1});
  Do(SetMixer{.speed = 0.5});
  Run(30);
  EXPECT_NEAR(leg().z, 0.125, 1e-4);
}

TEST_F(MixerTest, AFadeAskedForOnEveryTickIsNotRestarted) {
  Do(Play{"up"});
  for (int tick = 1; tick <= 12; ++tick) {
    Do(SwitchTo{"out", 0.2});
    Run(1);
    EXPECT_FLOAT_EQ(playbacks().back().weight.value(), static_cast<float>(tick) / 12);
    if (tick == 6) {
      EXPECT_TRUE(Near(leg(), {3, 1, 0}));
    }
  }
  EXPECT_EQ(playbacks().size(), 1U);
}

TEST_F(MixerTest, AskingAgainWithNoFadeCutsAFadeShort) {
  const Handle up = Do(Play{"up"});
  Do(SwitchTo{"out", 10});
  Run(1);
  Do(SwitchTo{"out"});
  EXPECT_TRUE(Near(leg(), {5, 0, 0}));
  EXPECT_TRUE(Fails(Try(Stop{up}), ErrorCode::kNotFound, "has stopped"));
}

TEST_F(MixerTest, UploadingTheSameClipAgainDoesNotRestartIt) {
  const Handle slide = Do(SwitchTo{"slide"});
  world().SetLibrary(LibraryOf(Clips()));
  EXPECT_EQ(Do(SwitchTo{"slide"}), slide);
}

TEST_F(MixerTest, AClipStartedBackwardsWhilePausedWaitsAtItsEnd) {
  Do(SetMixer{.speed = 0});
  Do(Play{.clip = "slide", .loop = Loop::kOnce, .speed = -1});
  Run(5);
  Do(SetMixer{.speed = 1});
  Run(15);
  EXPECT_NEAR(leg().z, 0.75, 1e-4);
}

TEST_F(MixerTest, SwitchingBackTakesUpTheSameLoopWithoutAJump) {
  const Handle slide = Do(Play{"slide"});
  Do(SwitchTo{"out", 1});
  Run(15);
  const Vec3 before = leg();
  EXPECT_EQ(Do(SwitchTo{"slide", 0.25}), slide);
  EXPECT_EQ(leg(), before);
  Run(15);
  EXPECT_TRUE(Near(leg(), {1, 0, 0.5}));
}

TEST_F(MixerTest, SwitchingOverAndOverStaysBounded) {
  for (int i = 0; i < 100; ++i) {
    Do(SwitchTo{.clip = "slide", .fade = 10, .start_time = 0});
    Run(1);
  }
  EXPECT_EQ(playbacks().size(), Mixer::kMaxPlaybacks);
  EXPECT_TRUE(Fails(Try(Play{"up"}), ErrorCode::kOverLimit, "16"));
}

TEST_F(MixerTest, ACrossFadeBringsANewPlaybackInFromNothing) {
  const Handle up = Do(Play{"up"});
  Run(1);
  const Handle out = Do(Play{"out"});
  Do(CrossFade{up, out, 1});
  Run(15);
  EXPECT_TRUE(Near(leg(), {2, 1.5, 0}));
  Do(CrossFade{up, out, 1});
  Run(45);
  EXPECT_TRUE(Near(leg(), {5, 0, 0}));
  EXPECT_TRUE(Fails(Try(Stop{up}), ErrorCode::kNotFound, "has stopped"));
}

TEST_F(MixerTest, StoppingFadesToRestAndResettingGoesAtOnce) {
  const Handle up = Do(Play{"up"});
  Do(Stop{up, 1});
  Run(30);
  EXPECT_TRUE(Near(leg(), {1, 1, 0}));
  Do(command::ResetMixer{});
  EXPECT_EQ(leg(), Vec3(1, 0, 0));
}

TEST_F(MixerTest, ABadCommandNamesItsFaultAndChangesNothing) {
  const Handle up = Do(Play{"up"});
  const uint64_t before = world().StateHash();
  EXPECT_TRUE(Fails(Try(Play{"slid"}), ErrorCode::kNotFound, "did you mean 'slide'"));
  EXPECT_TRUE(Fails(Try(Play{.clip = "up", .weight = -1}), ErrorCode::kInvalid, "weight"));
  EXPECT_TRUE(Fails(Try(SwitchTo{"out", NAN}), ErrorCode::kInvalid, "fade"));
  EXPECT_TRUE(Fails(Try(SetPlayback{up, 0.5F, 2, INFINITY}), ErrorCode::kInvalid, "time"));
  EXPECT_TRUE(Fails(Try(SetMixer{1e9, Loop::kOnce}), ErrorCode::kInvalid, "speed"));
  EXPECT_TRUE(Fails(Try(CrossFade{up, up}), ErrorCode::kInvalid, "itself"));
  EXPECT_TRUE(Fails(Try(CrossFade{up, Handle{9}}), ErrorCode::kNotFound, "never started"));
  EXPECT_EQ(world().StateHash(), before);
}

TEST(Mixer, AfterAMonthALoopIsAsExactAsAtFirst) {
  Stage stage(Clips(), 1);
  stage.Do(Play{.clip = "slide", .speed = 0.123457});
  Frame frame;
  for (int tick = 0; tick < 30 * 86'400; ++tick) stage.world().Step(frame);
  // 2,592,000 s at that speed are 320,000.544 s.
  EXPECT_EQ(stage.actor().mixer().playbacks()[0].playhead.moment(),
            (Moment{320'000, kSecond * 544 / 1000}));
}

}  // namespace
}  // namespace posed::test
