#include "engine/asset/additive.h"

#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/oracle.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::Play;

Clip Additive(Clip clip, const AdditiveReference& reference) {
  return Must(MakeAdditive(std::move(clip), *Stick(), reference));
}

Clip Reach() {
  return MakeClip("reach", {Moves(kArm, {{0, {0, 2, 0}}, {1, {0, 3, 1}}}),
                            Turns(kArm, {{0, Rz(30)}, {1, Rz(30) * Rx(80)}}),
                            Scales(kArm, {{0, Vec3(2)}, {1, Vec3(3)}})});
}

Transform ArmAt(const Clip& clip, double seconds) {
  return {SampleVector(clip.tracks[0], seconds), SampleRotation(clip.tracks[1], seconds),
          SampleVector(clip.tracks[2], seconds)};
}

::testing::AssertionResult Same(const Transform& got, const Transform& want) {
  if (auto near = Near(got.translation, want.translation, 5e-4); !near) return near;
  if (auto near = Near(got.rotation, want.rotation, 5e-4); !near) return near;
  return Near(got.scale, want.scale, 5e-4);
}

TEST(Additive, ARotationIsMultipliedOnTheRight) {
  const Clip delta =
      Additive(MakeClip("add", {Turns(kArm, {{0, Rx(90)}})}), {.stored_deltas = true});
  Stage stage(StickCharacter({MakeClip("base", {Turns(kArm, {{0, Rz(90)}})}), delta}));
  stage.Do(Play{"add"});
  stage.Do(Play{"base"});
  const Pose pose = stage.pose();
  EXPECT_TRUE(Near(pose.model[kHand].origin - pose.model[kArm].origin, {0, 0, 1}));
}

TEST(Additive, EachReferenceGivesItsDifferences) {
  const Clip reach = Reach();
  EXPECT_TRUE(
      Same(ArmAt(Additive(reach, {.stored_deltas = true}), 0), {{0, 2, 0}, Rz(30), Vec3(1)}));
  EXPECT_TRUE(Same(ArmAt(Additive(reach, {}), 0), {{0, 1, 0}, Rz(30), Vec3(1)}));
  EXPECT_TRUE(Same(ArmAt(Additive(reach, {.clip = &reach, .time = 0}), 0.5),
                   {{0, 0.5, 0.5}, Rx(40), Vec3(0.5)}));
  const Clip other = MakeClip("other", {Turns(kArm, {{0, Rz(30)}, {1, Rz(30) * Rx(20)}})});
  EXPECT_TRUE(
      Same(ArmAt(Additive(reach, {.clip = &other}), 0.5), {{0, 1.5, 0.5}, Rx(30), Vec3(1.5)}));
}

TEST(Additive, WeightsScaleEachDifferenceAndTheyStack) {
  const Clip reach = Reach();
  Stage stage(StickCharacter({Additive(reach, {.clip = &reach, .time = 0})}));
  const Play play{.clip = "reach", .loop = Loop::kOnce, .weight = 0.5F, .start_time = 1};
  stage.Do(play);
  EXPECT_TRUE(Same(stage.pose().local[kArm], {{0, 1.5, 0.5}, Rx(40), Vec3(1.5)}));
  stage.Do(play);
  EXPECT_TRUE(Same(stage.pose().local[kArm], {{0, 2, 1}, Rx(80), Vec3(2)}));
  EXPECT_EQ(stage.pose().curves, (std::vector{0.0F, 0.5F}));
}

TEST(Additive, ADifferenceTooLargeToHoldIsRefusedBeforeItIsMade) {
  const SkeletonDefinition face{"face", {{"head"}}, std::vector<Curve>(4000)};
  const auto skeleton = Must(Skeleton::Create(face));
  Track track = MakeTrack(TargetOf(*skeleton, 0), Channel::kCurves, 4000);
  for (int second = 0; second < 600; ++second) track.times.push_back(second);
  track.values.resize(600 * 4000);
  const Clip clip = MakeClip("a", {track});
  EXPECT_TRUE(
      Fails(MakeAdditive(clip, *skeleton, {.clip = &clip}), ErrorCode::kOverLimit, "numbers"));
}

TEST(Additive, AloneOverTheRestPoseItIsTheClipItWasMadeFrom) {
  std::mt19937 random(12);
  const SourceAsset asset = RandomAsset(random, 20, 6, true);
  const Skeleton& skeleton = *asset.skeleton;
  for (const Clip& clip : asset.clips) {
    const auto animation =
        Must(Animation::Create(skeleton, Must(MakeAdditive(clip, skeleton, {}))));
    ASSERT_TRUE(animation->additive());
    for (const double seconds : {0.0, 0.123, 0.777, 1.0}) {
      const oracle::Pose want = oracle::Sample(skeleton, clip, seconds);
      const Pose got = SamplePose(skeleton, animation->baked(), FromSeconds(seconds));
      EXPECT_LE(oracle::PoseError(skeleton, oracle::ToModel(skeleton, want), got.model),
                oracle::kBakingBound)
          << clip.name;
      EXPECT_NEAR(got.curves[3], want.curves[3], 5e-4);
    }
  }
}

}  // namespace
}  // namespace posed::test
