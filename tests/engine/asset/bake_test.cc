#include "engine/asset/bake.h"

#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "engine/pose/evaluator.h"
#include "tests/support/corpus.h"
#include "tests/support/oracle.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

// The worst of the evaluator against the oracle, at times that baking did not look at.
double WorstError(const Skeleton& skeleton, const Animation& animation, int samples) {
  std::mt19937 random(4);
  const oracle::BoundClip bound(skeleton, animation.source());
  double worst = 0;
  for (int i = 0; i < samples; ++i) {
    const Time time(random() * 977 % (animation.timeline().period().count() + 1));
    const oracle::Input input{&bound, SampleTime(time).seconds()};
    const auto want = oracle::ToModel(skeleton, oracle::Mix(skeleton, {&input, 1}));
    const Pose got = SamplePose(skeleton, animation.baked(), time);
    worst = std::max(worst, oracle::PoseError(skeleton, want, got.model));
  }
  return worst;
}

// The block that a clip of this one track is baked to.
Block BakeOne(Track track) {
  const auto stick = Stick();
  const int block = track.channel == Channel::kRotation ? 0 : stick->layout().translation_block(0);
  const auto animation = Must(Animation::Create(*stick, MakeClip("a", {std::move(track)})));
  EXPECT_LE(WorstError(*stick, *animation, 500), oracle::kBakingBound);
  return animation->baked().blocks[block];
}

TEST(Bake, WhatStaysAtRestIsNotStoredAndAConstantIsStoredOnce) {
  const Block at_rest = BakeOne(Moves(kArm, {{0, kAxisY}, {1, {1e-6F, 1, 0}}}));
  EXPECT_EQ(at_rest.encoding, Encoding::kNothing);
  EXPECT_NE(at_rest.driven, 0U);
  EXPECT_EQ(BakeOne(Turns(kArm, {{0, Rx(20)}, {1, -Rx(20)}})).encoding, Encoding::kConstant);
}

TEST(Bake, OrdinaryMotionTakesSixteenBitsAtItsOwnRate) {
  const Block block = BakeOne(Turns(kRoot, {{0, Rx(0)}, {1 / 30.0, Rx(30)}, {2 / 30.0, Ry(10)}}));
  EXPECT_EQ(block.encoding, Encoding::kShorts);
  EXPECT_EQ(block.level, 0);
}

TEST(Bake, AWideRangeRaisesThePrecision) {
  EXPECT_EQ(BakeOne(Moves(kRoot, {{0, {}}, {2, {0, 0, 301}}})).encoding, Encoding::kFloats);
}

TEST(Bake, AFastTurnRaisesTheRate) {
  EXPECT_GT(BakeOne(Turns(kRoot, {{0, Rx(0)}, {1 / 30.0, Rx(170)}})).level, 0);
}

TEST(Bake, StepsStayKeyed) {
  Track track = Moves(kRoot, {{0, {}}, {0.5, kAxisX}, {1, kAxisY}});
  track.interpolation = Interpolation::kStep;
  EXPECT_EQ(BakeOne(track).encoding, Encoding::kKeyed);
}

TEST(Bake, TwoKeysHoursApartDoNotSwell) {
  EXPECT_EQ(BakeOne(Turns(kRoot, {{0, Rx(0)}, {14'000, Rx(90)}})).encoding, Encoding::kKeyed);
}

TEST(Bake, AJointThatShrinksToNothingStaysFinite) {
  const auto stick = Stick();
  const auto animation =
      Must(Animation::Create(*stick, MakeClip("a", {Scales(kArm, {{0, Vec3(1)}, {1, Vec3(0)}})})));
  EXPECT_LE(WorstError(*stick, *animation, 200), oracle::kBakingBound);
}

TEST(Bake, AClipTooShortToPlayHoldsItsFirstPose) {
  const Block block = BakeOne(Moves(kRoot, {{0, kAxisX}, {1e-320, kAxisY}}));
  EXPECT_EQ(block.encoding, Encoding::kConstant);
}

TEST(Bake, AClipWhosePoseOverflowsIsRefused) {
  const Vec3 huge(1e9F);
  const Clip clip = MakeClip("a", {Scales(kRoot, {{0, huge}}), Scales(kArm, {{0, huge}})});
  SkeletonDefinition definition = Stick()->definition();
  definition.joints[kLeg].parent = kHand;
  definition.joints.push_back({"toe", kLeg});
  const auto deep = Must(Skeleton::Create(definition));
  Clip deeper = clip;
  for (int joint = kHand; joint < deep->joint_count(); ++joint) {
    AppendKey(deeper.tracks.emplace_back(MakeTrack(TargetOf(*deep, joint), Channel::kScale)), 0,
              huge);
  }
  EXPECT_TRUE(Animation::Create(*deep, clip));
  EXPECT_TRUE(Fails(Animation::Create(*deep, deeper), ErrorCode::kInvalid, "clip 'a'", "scales"));
}

TEST(Bake, RandomRigsStayWithinTheBoundAndSayHowFar) {
  std::mt19937 random(5);
  for (const int joints : {1, 8, 9, 30}) {
    const SourceAsset asset = RandomAsset(random, joints, 6, joints != 8);
    const float size = RigSize(asset.skeleton->rest_model());
    for (const Clip& clip : asset.clips) {
      const auto animation = Must(Animation::Create(*asset.skeleton, clip));
      const double error = WorstError(*asset.skeleton, *animation, 100);
      EXPECT_LE(error, oracle::kBakingBound) << joints << " joints, " << clip.name;
      EXPECT_LE(error, 1.2 * animation->baked().error / size + 1e-5) << clip.name;
    }
  }
}

class BakeCorpus : public ::testing::TestWithParam<std::string_view> {};

TEST_P(BakeCorpus, StaysWithinTheBound) {
  POSED_NEEDS_CORPUS();
  const SourceAsset asset = Must(Import(Must(ReadFileSet(CorpusPath(GetParam())))));
  for (const Clip& clip : asset.clips) {
    const auto animation = Must(Animation::Create(*asset.skeleton, clip));
    const int samples = 40 + 2000 / static_cast<int>(asset.clips.size());
    EXPECT_LE(WorstError(*asset.skeleton, *animation, samples), oracle::kBakingBound) << clip.name;
  }
}

INSTANTIATE_TEST_SUITE_P(, BakeCorpus,
                         ::testing::Values(kQuaternius, "characters/kaykit/Knight.glb",
                                           "characters/RobotExpressive.glb",
                                           "gltf/khronos/InterpolationTest/interpolation_test.gltf",
                                           "mocap/accad-male1/Male1_C17_RunTurnAround.bvh",
                                           "bvh/cmu_12_01_walk.bvh"));

}  // namespace
}  // namespace posed::test
