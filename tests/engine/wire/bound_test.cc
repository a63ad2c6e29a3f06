// The error that a subscriber asks for, measured on what its decoder gives.

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "engine/pose/vector_target.h"
#include "engine/wire/codes.h"
#include "tests/engine/wire/pose_link.h"
#include "tests/support/corpus.h"
#include "tests/support/oracle.h"
#include "tests/support/pose_error.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using wire::ActorState;

constexpr std::array kErrors = {0.0001, 0.001, 0.01};

std::vector<Transform> RandomTurns(std::mt19937& random, const Skeleton& skeleton) {
  std::vector<Transform> local = RestPose(skeleton);
  for (Transform& joint : local) joint.rotation = RandomRotation(random);
  return local;
}

Placement RandomRoot(std::mt19937& random, float scale = 1) {
  return {DVec3(RandomVector(random, 1)) * 50'000.1, RandomRotation(random), scale};
}

TEST(PoseError, IsTheFarthestThatAJointAnAxisOrAProbeHasMoved) {
  const auto schema = Must(wire::Schema::Create(Stick(), {}));
  const std::vector<Transform> rest = RestPose(*Stick());
  const auto error = [&](int joint, Quat turn, float scale, std::vector<wire::Probe> probes) {
    std::vector<Transform> got = rest;
    got[joint].rotation = turn;
    return PoseError(*schema, probes, {{.scale = scale}, rest}, {{.scale = scale}, got});
  };
  // A turn of 60 degrees moves a point by its distance from the axis.
  EXPECT_NEAR(error(kArm, Rz(60), 1, {}), 1.03, 1e-6);
  EXPECT_NEAR(error(kArm, Rz(60), 2, {}), 2.03, 1e-6);
  EXPECT_NEAR(error(kHand, Rz(60), 5, {}), 0.03, 1e-6);
  EXPECT_NEAR(error(kHand, Rz(60), 5, {{kHand, {0.2, 0, 9}}}), 1, 1e-6);
  EXPECT_NEAR(PoseError(*schema, {}, {{}, rest}, {{.position = {3, 4, 0}}, rest}), 5, 1e-9);
}

// Returns how many poses it sent.
int ExpectClipsWithinBound(const SourceAsset& asset, float scale) {
  constexpr int kSamples = 12;
  const Skeleton& skeleton = *asset.skeleton;
  std::mt19937 random(1);
  std::vector<std::vector<Transform>> poses;
  for (const Clip& clip : asset.clips) {
    for (int i = 0; i < kSamples; ++i) {
      std::vector<Transform>& local = poses.emplace_back();
      const oracle::Pose pose = oracle::Sample(skeleton, clip, clip.duration * i / (kSamples - 1));
      for (const oracle::LocalTransform& joint : pose.joints) {
        local.push_back({joint.translation, joint.rotation, joint.scale});
      }
    }
  }
  for (const double error : kErrors) {
    PoseLink link(asset.skeleton, {.error = error,
                                   .probes = {{skeleton.order().back(), {0, 0.1, 0.2}}},
                                   .scale_class = wire::ScaleClass(scale)});
    double worst = 0;
    for (const std::vector<Transform>& local : poses) {
      worst = std::max(worst, link.Send({.root = RandomRoot(random, scale), .local = local}));
      if (RigSize(skeleton.rest_model()) * scale < 3 && error >= 0.001) {
        EXPECT_LT(link.sent().form, ActorState::kFloats);
      }
    }
    EXPECT_LE(worst, error);
  }
  return static_cast<int>(poses.size());
}

TEST(Bound, HoldsForEveryClipInTheCorpus) {
  POSED_NEEDS_CORPUS();
  int poses = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(CorpusPath())) {
    if (!IsImportable(file) || file.extension() == ".anim") continue;
    SCOPED_TRACE(file.string());
    const SourceAsset asset = Must(Import(Must(ReadFileSet(file))));
    poses += ExpectClipsWithinBound(asset, 1);
    // Most captures are in centimetres: giants above, and people here.
    if (file.extension() == ".bvh") poses += ExpectClipsWithinBound(asset, 0.01F);
  }
  EXPECT_GT(poses, 2000);
}

// Rests and poses that no exporter should write.
class HostileRig {
 public:
  explicit HostileRig(uint32_t seed) : random_(seed), kind_(seed % 8) {
    const std::array spreads = {1, 3, 20};
    SkeletonDefinition rig = RandomRig(random_, 1 + static_cast<int>(random_() % 40),
                                       spreads[random_() % 3], kind_ == 1 ? 20 : 0.2F);
    if (kind_ == 1) rig.joints[0].rest.scale = Vec3(0.01F);
    if (kind_ == 2) rig.joints[0].rest.scale = Vec3(100);
    for (Joint& joint : rig.joints) {
      if (kind_ == 3) joint.rest.scale = Uneven();
    }
    skeleton_ = Must(Skeleton::Create(std::move(rig)));
  }

  const std::shared_ptr<const Skeleton>& skeleton() const { return skeleton_; }
  std::mt19937& random() { return random_; }

  std::vector<Transform> Pose() {
    std::vector<Transform> local = RandomTurns(random_, *skeleton_);
    for (Transform& joint : local) {
      const bool picked = random_() % 8 == 0;
      if (kind_ == 3 || kind_ == 4) joint.scale = Uneven();
      if (kind_ == 5) joint.translation *= Uniform(random_, -1, 10);
      if (kind_ == 6 && picked) joint.scale[static_cast<int>(random_() % 3)] = Magnitude(3);
      if (kind_ == 7 && picked) joint.scale = Vec3(random_() % 2 == 0 ? 0 : Magnitude(2));
    }
    if (random_() % 2 == 0) local[0].translation = RandomVector(random_, Magnitude(4));
    return local;
  }

  float Magnitude(float digits) { return std::pow(10.0F, Uniform(random_, -digits, digits)); }

 private:
  Vec3 Uneven() {
    return (Vec3(1) + RandomVector(random_, 0.3F)) * Vec3(random_() % 4 == 0 ? -1 : 1, 1, 1);
  }

  std::mt19937 random_;
  uint32_t kind_;
  std::shared_ptr<const Skeleton> skeleton_;
};

TEST(Bound, HoldsForHostileRigsAndPoses) {
  std::array<int, ActorState::kFloats + 1> forms{};
  // In the first few, the rounding of floats comes to about the error.
  std::vector<uint32_t> seeds = {1672, 8798, 16654, 51518};
  for (uint32_t seed = 0; seed < 240; ++seed) seeds.push_back(seed);
  for (const uint32_t seed : seeds) {
    HostileRig rig(seed);
    std::mt19937& random = rig.random();
    const double error = kErrors[seed % 3];
    const float scale = rig.Magnitude(1);
    const auto joint = static_cast<int>(random() % rig.skeleton()->joints().size());
    // One schema in five is for the wrong scale.
    PoseLink link(rig.skeleton(), {.error = error,
                                   .probes = {{joint, RandomVector(random, rig.Magnitude(1))}},
                                   .scale_class = seed % 5 == 0 ? 0 : wire::ScaleClass(scale)});
    for (int i = 0; i < 20; ++i) {
      const Placement root = RandomRoot(random, scale);
      ASSERT_LE(link.Send({.root = root, .local = rig.Pose()}), error) << "seed " << seed;
      ++forms[link.sent().form];
    }
  }
  EXPECT_GT(forms[0], 2000);
  EXPECT_GT(forms[3], 0);
  EXPECT_GT(forms[ActorState::kFloats], 0);
}

TEST(Bound, HoldsOnLongChainsAndAThousandJointsWithoutFloats) {
  std::mt19937 random(2);
  for (const auto& [joints, spread] : {std::pair(500, 1), {1000, 4}, {1000, 200}}) {
    const auto skeleton = Must(Skeleton::Create(RandomRig(random, joints, spread, 0.02F)));
    for (const double error : {0.001, 0.01}) {
      PoseLink link(skeleton, {.error = error});
      for (int i = 0; i < 5; ++i) {
        const Placement root = RandomRoot(random);
        EXPECT_LE(link.Send({.root = root, .local = RandomTurns(random, *skeleton)}), error);
        EXPECT_LE(link.sent().form, 1);
      }
    }
  }
}

TEST(Bound, HoldsOnARopeWhoseJointsAllRoundAlike) {
  std::mt19937 random(6);
  for (int round = 0; round < 9; ++round) {
    const int joints = round < 3 ? 500 : 40;
    const float bone = round < 3 ? 0.02F : round < 6 ? 0.2F : 2;
    SkeletonDefinition rope;
    for (int i = 0; i < joints; ++i) rope.joints.push_back({"j", i - 1, {{0, bone, 0}}});
    const auto skeleton = Must(Skeleton::Create(std::move(rope)));
    const double error = kErrors[round % 3];
    PoseLink link(skeleton, {.error = error});
    for (int i = 0; i < 20; ++i) {
      const Quat bend = i % 2 == 0 ? RandomRotation(random) : Rx(Uniform(random, -1, 1));
      std::vector<Transform> local = RestPose(*skeleton);
      for (Transform& joint : local) joint.rotation = bend;
      if (i % 4 >= 2) local[0].scale.x = 1.5F;
      EXPECT_LE(link.Send({.root = RandomRoot(random), .local = local}), error);
    }
  }
}

TEST(Bound, HoldsForADecoderInDoublesWhereAJointIsPosedFarFromItsRest) {
  std::mt19937 random(7);
  PoseLink link(Must(Skeleton::Create({"far", {{"j", kNoJoint, {{3000, 0, 0}}}}})),
                {.error = 1e-4});
  for (int i = 0; i < 200; ++i) {
    const Transform local{RandomVector(random, 1)};
    link.Send({.local = {&local, 1}});
    const ActorState& state = link.received().state;
    if (state.form == ActorState::kFloats) {
      ASSERT_EQ(state.floats[0], local);
      continue;
    }
    const double step = std::ldexp(double{link.schema().slots()[0].translation_step}, -state.form);
    ASSERT_NEAR(3000 + state.codes[wire::CodeIndex(wire::Part::kTranslation, 0)] * step,
                local.translation.x, 1e-4);
  }
}

TEST(Bound, HoldsForTheRootOfARecipeOnAShallowRig) {
  std::mt19937 random(8);
  const auto pole = Must(Skeleton::Create({"pole", {{"top", kNoJoint, {{0, 2, 0}}}}}));
  const std::vector<Transform> rest = RestPose(*pole);
  const Step step = Mix{};
  PoseLink link(pole, {.error = 0.01});
  for (int i = 0; i < 2000; ++i) {
    const Placement root = RandomRoot(random, 1.68F);
    link.Send({.root = root}, {pole.get(), {&step, 1}, {}});
    ASSERT_LE(PoseError(link.schema(), {}, {root, rest}, {link.received().root(), rest}), 0.01);
  }
}

TEST(Bound, ARootThatWandersOffNeedsNoFinerLevel) {
  std::mt19937 random(3);
  PoseLink link(Stick(), {});
  std::vector<Transform> local = RestPose(*Stick());
  for (int i = 0; i < 100; ++i) {
    local[kRoot].translation = RandomVector(random, 50);
    EXPECT_LE(link.Send({.root = RandomRoot(random), .local = local}), 0.001);
    EXPECT_EQ(link.sent().form, 0);
  }
}

TEST(Bound, HoldsFarFromTheOriginWhereAStepCostsNoMore) {
  const std::vector<Transform> rest = RestPose(*Stick());
  for (const double error : kErrors) {
    PoseLink link(Stick(), {.error = error});
    for (const double far : {0.0, 1e5, -1e5, 1e9, 1e12, -1e12}) {
      for (int i = 0; i < 5; ++i) {
        const DVec3 position(far + 0.0371 * i, 0.123, -far);
        EXPECT_LE(link.Send({.root = {position}, .local = rest}), error);
        EXPECT_TRUE(i == 0 || link.body_bytes() <= 4) << far << ": " << link.body_bytes();
      }
    }
  }
}

TEST(Bound, ErrorDoesNotBuildUpOverManyUpdates) {
  PoseLink link(Stick(), {.error = 0.01});
  std::vector<Transform> local = RestPose(*Stick());
  Placement root;
  // Each change is far under a step, and all go one way.
  for (int i = 0; i < 5000; ++i) {
    root.position += DVec3(1e-4, 0, 3e-5);
    root.rotation = Ry(0.04 * i);
    local[kArm].rotation = Rx(0.05 * i);
    local[kHand].translation.y += 1e-4F;
    ASSERT_LE(link.Send({.root = root, .local = local}), 0.01);
  }
}

TEST(Bound, ASubsetKeepsItsAncestorsAndLeavesTheRestAtRest) {
  std::mt19937 random(5);
  PoseLink all(Stick(), {});
  PoseLink some(Stick(), {.joints = {kArm}});
  const std::vector<Transform> local = RandomTurns(random, *Stick());
  all.Send({.local = local});
  EXPECT_LE(some.Send({.local = local}), 0.001);
  ASSERT_EQ(some.received().schema->slots().size(), 2);
  EXPECT_EQ(some.received().schema->slots()[0].joint, kRoot);
  EXPECT_EQ(some.received().schema->slots()[1].joint, kArm);
  EXPECT_EQ(some.received_pose()[kHand], Stick()->joints()[kHand].rest);
  EXPECT_LT(some.body_bytes(), all.body_bytes());
}

TEST(Quantizer, SendsAJointThatIsNotFiniteAtRest) {
  PoseLink link(Stick(), {});
  for (const Transform& bad : {Transform{.translation = Vec3(NAN)},
                               {.rotation = QuatXyzw(0, 0, 0, 0)},
                               {.scale = Vec3(1, INFINITY, 1)},
                               {.scale = Vec3(NAN, 1, 1)}}) {
    std::vector<Transform> local = RestPose(*Stick());
    local[kHand] = bad;
    link.Send({.local = local, .curves = std::array{NAN, INFINITY}});
    EXPECT_EQ(link.received_pose(), RestPose(*Stick()));
    EXPECT_EQ(link.received().state.curves, (std::vector{0.0F, 0.5F}));
  }
}

TEST(Quantizer, GivesTheSameBytesOnEveryVectorTarget) {
  const std::string best = CurrentVectorTarget();
  std::vector<std::vector<Bytes>> first;
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    std::vector<std::vector<Bytes>> streams;
    for (uint32_t seed = 0; seed < 24; ++seed) {
      HostileRig rig(seed);
      PoseLink link(rig.skeleton(), {.error = kErrors[seed % 3]});
      for (int i = 0; i < 10; ++i) link.Send({.local = rig.Pose()});
      streams.push_back(link.frames());
    }
    if (first.empty()) first = streams;
    EXPECT_TRUE(streams == first) << target;
  }
  Must(UseVectorTarget(best));
}

TEST(Schema, RefusesBadOptions) {
  const auto refused = [](const wire::SchemaOptions& options, std::string_view why) {
    return Fails(wire::Schema::Create(Stick(), options), ErrorCode::kInvalid, why);
  };
  EXPECT_TRUE(refused({.error = 0}, "an error of 0 mm"));
  EXPECT_TRUE(refused({.error = NAN}, "an error of nan mm"));
  EXPECT_TRUE(refused({.joints = {4}}, "joint 4 is not among the skeleton's 4"));
  EXPECT_TRUE(refused({.probes = {{-1}}}, "a probe: joint -1"));
  EXPECT_TRUE(refused({.probes = {{0, Vec3(NAN)}}}, "not finite"));
  EXPECT_TRUE(refused({.scale_class = 41}, "scale class 41"));
}

TEST(Schema, ScaleClassesAreHalfOctaves) {
  EXPECT_EQ(wire::ScaleClass(0.85F), 0);
  EXPECT_EQ(wire::ScaleClass(1.18F), 0);
  EXPECT_EQ(wire::ScaleClass(1.2F), 1);
  EXPECT_EQ(wire::ScaleClass(0.25F), -4);
  EXPECT_EQ(wire::ScaleClass(1e6F), 40);
}

}  // namespace
}  // namespace posed::test
