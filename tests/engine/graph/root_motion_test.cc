#include <cmath>

#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/oracle.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::Play;
using command::SetRootMotion;
using Kind = RootMotionSource::Kind;

std::shared_ptr<const Character> Walks() {
  return StickCharacter({
      MakeClip("ahead", {Moves(kRoot, {{0, {}}, {1, kAxisZ}})}),
      MakeClip("aside", {Moves(kRoot, {{0, {}}, {1, kAxisX}})}),
      MakeClip("corner",
               {Moves(kRoot, {{0, {}}, {1, kAxisZ}}), Turns(kRoot, {{0, Ry(0)}, {1, Ry(90)}})}),
      MakeClip("facing_x",
               {Moves(kRoot, {{0, {5, 0, 7}}, {1, {6, 0, 7}}}), Turns(kRoot, {{0, Ry(90)}})}),
      MakeClip("still", {Moves(kRoot, {{0, {3, 0, 0}}})}),
      MakeClip("turn", {Turns(kRoot, {{0, Ry(0)}, {1, Ry(90)}})}),
      MakeClip("wave", {Turns(kArm, {{0, Rz(0)}, {1, Rz(90)}})}),
  });
}

DVec3 PositionAfter(const Play& play, int seconds, int tick_rate) {
  Stage stage(Walks(), tick_rate);
  stage.Do(SetRootMotion{RootMotionMode::kApplied});
  stage.Do(play);
  stage.Run(seconds * tick_rate);
  return stage.actor().view().placement.position;
}

TEST(RootMotion, TurningCyclesAddUpAtAnyStepSize) {
  for (const int rate : {1, 7, 60}) {
    EXPECT_TRUE(Near(PositionAfter({"corner"}, 2, rate), {1, 0, 1})) << rate;
    EXPECT_TRUE(Near(PositionAfter({"corner"}, 4, rate), {0, 0, 0})) << rate;
  }
  EXPECT_TRUE(Near(PositionAfter({.clip = "corner", .speed = 998}, 1, 1), {1, 0, 1}, 1e-3));
}

TEST(RootMotion, WhereAClipBeginsAndWhichWayItFacesDoNotMatter) {
  EXPECT_TRUE(Near(PositionAfter({"facing_x", Loop::kOnce}, 2, 60), {0, 0, 1}));
  EXPECT_TRUE(Near(PositionAfter({"still"}, 2, 60), {0, 0, 0}));
}

TEST(RootMotion, APingPongRetracesItsSteps) {
  for (const auto& [speed, z] : {std::pair(1.0, 1.0), {1.5, 0.5}, {2.0, 0.0}}) {
    EXPECT_TRUE(Near(PositionAfter({"ahead", Loop::kPingPong, 1, speed}, 1, 60), {0, 0, z}));
  }
}

TEST(RootMotion, IsLeftInThePoseOrReportedOrApplied) {
  for (const auto mode :
       {RootMotionMode::kOff, RootMotionMode::kReported, RootMotionMode::kApplied}) {
    Stage stage(Walks());
    stage.Do(command::Place{{.rotation = Ry(90), .scale = 2}});
    stage.Do(SetRootMotion{mode});
    stage.Do(Play{"ahead"});
    stage.Run(30);
    const bool off = mode == RootMotionMode::kOff;
    const ActorView& actor = stage.frame().actor(0);
    EXPECT_TRUE(Near(stage.pose().model[kRoot].origin, {0, 0, off ? 0.5 : 0}));
    EXPECT_TRUE(Near(actor.root_motion.delta.translation, {0, 0, off ? 0 : 1 / 60.0}, 1e-6));
    EXPECT_TRUE(Near(actor.root_motion.total.translation, {0, 0, off ? 0 : 0.5}));
    EXPECT_TRUE(Near(actor.placement.position, {mode == RootMotionMode::kApplied ? 1 : 0, 0, 0}));
  }
}

TEST(RootMotion, BlendsByTheWeightsOfTheClipsThatHaveAny) {
  Stage stage(Walks());
  stage.Do(SetRootMotion{RootMotionMode::kApplied});
  stage.Do(Play{.clip = "ahead", .weight = 3});
  stage.Do(Play{"aside"});
  stage.Do(Play{"wave"});
  stage.Run(60);
  EXPECT_TRUE(Near(stage.actor().view().placement.position, {0.25, 0, 0.75}));
}

TEST(RootMotion, AClipThatOnlyTurnsDoesNotSlowOneThatOnlyTravels) {
  Stage stage(Walks());
  stage.Do(SetRootMotion{RootMotionMode::kReported});
  stage.Do(Play{"ahead"});
  stage.Do(Play{"turn"});
  stage.Run(1);
  EXPECT_TRUE(Near(stage.actor().view().root_motion.delta.translation, {0, 0, 1 / 60.0}, 1e-6));
  EXPECT_NEAR(stage.actor().view().root_motion.delta.yaw, Radians(1.5), 1e-6);
}

TEST(RootMotion, IsTakenOutOfAnAppliedClipToo) {
  Stage stage(Walks());
  stage.Do(SetRootMotion{RootMotionMode::kReported});
  stage.Do(command::ApplyClip{"corner", 1});
  EXPECT_TRUE(Near(stage.pose().model[kLeg].origin, {1, 0, 0}));
}

TEST(RootMotion, SeekingMovesNothing) {
  Stage stage(Walks());
  stage.Do(SetRootMotion{RootMotionMode::kApplied});
  stage.Do(command::SetPlayback{.handle = stage.Do(Play{"ahead"}), .time = 7.5});
  stage.Run(6);
  EXPECT_TRUE(Near(stage.actor().view().placement.position, {0, 0, 0.1}));
}

TEST(RootMotion, AClipSaysWhetherItHasAny) {
  const auto walks = Walks();
  EXPECT_TRUE(Must(walks->Find("ahead"))->has_root_motion());
  EXPECT_FALSE(Must(walks->Find("still"))->has_root_motion());
  Clip clip = Must(walks->Find("ahead"))->source();
  clip.root_motion.kind = Kind::kNone;
  EXPECT_FALSE(Must(Animation::Create(*Stick(), clip))->has_root_motion());
  clip.root_motion = {Kind::kJoint, "rot"};
  EXPECT_TRUE(
      Fails(Animation::Create(*Stick(), clip), ErrorCode::kNotFound, "did you mean 'root'"));
}

TEST(RootMotion, ProjectedHipsStayOnTheGroundAndLoseTheirSway) {
  Track hips = Moves(kArm, {});
  for (int frame = 0; frame <= 60; ++frame) {
    const auto sway = static_cast<float>(0.1 * std::sin(frame / 30.0 * 4 * kPi));
    AppendKey(hips, frame / 30.0, Vec3(sway, 1 + sway, static_cast<float>(frame) / 30));
  }
  Clip clip = MakeClip("a", {hips});
  clip.root_motion = {Kind::kProjected, "arm", 0.5};
  const auto animation = Must(Animation::Create(*Stick(), clip));
  EXPECT_TRUE(Near(animation->root_track()->At(kSecond * 9 / 8).translation, {0, 0, 1.125}, 2e-3));
  EXPECT_TRUE(Near(animation->root_track()->At(2 * kSecond).translation, {0, 0, 2}));
}

TEST(RootMotion, DoesNotDependOnHowTimeIsCutAndSwappingInvertsIt) {
  std::mt19937 random(11);
  for (int round = 0; round < 30; ++round) {
    Clip clip = MakeClip("a", {Moves(kRoot, {}), Turns(kRoot, {})});
    clip.duration = 1;
    for (int key = 0; key <= 4; ++key) {
      AppendKey(clip.tracks[0], key / 4.0,
                Vec3(Uniform(random, -1, 1), Uniform(random, 0, 1), key));
      AppendKey(clip.tracks[1], key / 4.0, Ry(Uniform(random, -180, 180)));
    }
    const auto animation = Must(Animation::Create(*Stick(), clip));
    const auto loop = static_cast<Loop>(round % 3);
    const auto delta = [&](Moment from, Moment to) {
      return animation->root_track()->Delta(animation->timeline(), from, to, loop);
    };
    Moment at;
    Motion total;
    for (int step = 0; step < 50; ++step) {
      const Time time = kSecond / 8 * (static_cast<int>(random() % 49) - 20);
      total = total * delta(at, animation->timeline().Advance(at, time, loop));
      at = animation->timeline().Advance(at, time, loop);
      ASSERT_TRUE(Near(total.translation, delta({}, at).translation, 1e-9));
      ASSERT_NEAR(total.yaw, delta({}, at).yaw, 1e-9);
      ASSERT_TRUE(Near((total * delta(at, {})).translation, {0, 0, 0}, 1e-9));
    }
  }
}

// Plays a clip with root motion applied, from where its root starts. Returns how far the actor
// went, and expects every joint, on every tick, within 2 mm of where the file has it.
Motion ExpectToFollowTheFile(SourceAsset asset, const std::string& name) {
  std::erase_if(asset.clips, [&](const Clip& clip) { return clip.name != name; });
  const auto character = Must(Character::Create("real", asset));
  const auto animation = Must(character->Find(name));
  const Motion start = animation->root_track()->At({});
  Stage stage(character, 77);  // So that ticks fall between frames.
  stage.Do(command::Place{{start.translation, AxisAngle(kAxisY, start.yaw)}});
  stage.Do(SetRootMotion{RootMotionMode::kApplied});
  stage.Do(Play{name, Loop::kOnce});
  double worst = 0;
  for (int tick = 1; tick < 77 * animation->source().duration + 2; ++tick) {
    stage.Run(1);
    const auto want = oracle::ToModel(*asset.skeleton,
                                      oracle::Sample(*asset.skeleton, asset.clips[0], tick / 77.0));
    const Pose pose = stage.pose();
    for (size_t joint = 0; joint < want.size(); ++joint) {
      if (asset.skeleton->joints()[joint].name == "Rig") continue;  // It lies above the root.
      const DVec3 got = stage.actor().view().placement.Point(pose.model[joint].origin);
      worst = std::max(worst, glm::length(got - DVec3(want[joint][3])));
    }
  }
  EXPECT_LE(worst, 0.002);
  ::testing::Test::RecordProperty("worst_mm", fmt::format("{:.3f}", worst * 1000));
  return stage.actor().view().root_motion.total;
}

TEST(RootMotion, ARealRollLandsWhereTheFileHasIt) {
  POSED_NEEDS_CORPUS();
  const SourceAsset asset = Must(Import(Must(ReadFileSet(CorpusPath(kQuaternius)))));
  EXPECT_GT(ExpectToFollowTheFile(asset, "Roll_RM").translation.z, 1);
}

TEST(RootMotion, ACapturedTurnStepsWhereTheFileHasIt) {
  POSED_NEEDS_CORPUS();
  const auto path = CorpusPath("mocap/accad-male1/Male1_B9_WalkToTurnLeft90.bvh");
  const Motion total =
      ExpectToFollowTheFile(Must(Import(Must(ReadFileSet(path)), {0.01})), path.stem());
  EXPECT_NEAR(Degrees(total.yaw), 90, 25);
  EXPECT_GT(glm::length(total.translation), 2);
}

}  // namespace
}  // namespace posed::test
