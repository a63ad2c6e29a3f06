#include "engine/matching/mirror.h"

#include <glm/gtc/quaternion.hpp>
#include <gtest/gtest.h>

#include "engine/core/dice.h"
#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "tests/support/corpus.h"
#include "tests/support/oracle.h"
#include "tests/support/results.h"

namespace posed::matching {
namespace {

using test::Fails;
using test::Must;

std::vector<DVec3> Positions(const Skeleton& skeleton, const Clip& clip, double seconds) {
  std::vector<DVec3> positions;
  for (const glm::dmat4& m : oracle::ToModel(skeleton, oracle::Sample(skeleton, clip, seconds))) {
    positions.emplace_back(m[3]);
  }
  return positions;
}

// The farthest that a joint of `image` is from its partner in `clip`, reflected in a plane.
double WorstMiss(const Skeleton& skeleton, const MirrorSettings& settings, const Clip& clip,
                 const Clip& image, DVec3 on_plane = DVec3(0), size_t first_joint = 0) {
  const DVec3 normal = glm::normalize(DVec3(settings.lateral));
  std::vector<std::pair<int, int>> pairs;
  for (const auto& [a, b] : settings.joints) {
    pairs.emplace_back(Must(skeleton.Find(a)), Must(skeleton.Find(b)));
  }
  double worst = 0;
  for (int shot = 0; shot <= 41; ++shot) {
    std::vector<DVec3> want = Positions(skeleton, clip, clip.duration * shot / 41);
    for (const auto& [a, b] : pairs) std::swap(want[a], want[b]);
    const std::vector<DVec3> got = Positions(skeleton, image, clip.duration * shot / 41);
    for (size_t joint = first_joint; joint < got.size(); ++joint) {
      const DVec3 reflected = want[joint] - 2 * glm::dot(want[joint] - on_plane, normal) * normal;
      worst = std::max(worst, glm::distance(got[joint], reflected));
    }
  }
  return worst;
}

class MannequinMirror : public ::testing::Test {
 protected:
  MannequinMirror() {
    for (const Joint& joint : skeleton.joints()) {
      const size_t at = joint.name.rfind("_l");
      if (at == std::string::npos) continue;
      settings.joints.emplace_back(joint.name, std::string(joint.name).replace(at, 2, "_r"));
    }
  }

  const Clip& Named(std::string_view name) const {
    return *std::ranges::find(asset.clips, name, &Clip::name);
  }

  Clip Reflect(const Clip& clip) const {
    return Must(Must(Mirror::Create(skeleton, settings)).Reflect(clip));
  }

  void ExpectSamePositions(const Clip& a, const Clip& b, double later, double tolerance,
                           std::string_view prefix = "") const {
    for (int shot = 0; shot < 16; ++shot) {
      const double seconds = (a.duration - later) * shot / 16;
      const std::vector<DVec3> got = Positions(skeleton, a, seconds);
      const std::vector<DVec3> want = Positions(skeleton, b, seconds + later);
      const DVec3 travelled = Positions(skeleton, b, later)[0];
      for (size_t joint = 0; joint < got.size(); ++joint) {
        if (!skeleton.joints()[joint].name.starts_with(prefix)) continue;
        ASSERT_LT(glm::distance(got[joint], want[joint] - travelled), tolerance)
            << a.name << " at " << seconds << ": " << skeleton.joints()[joint].name;
      }
    }
  }

  const SourceAsset asset = MakeMannequin();
  const Skeleton& skeleton = *asset.skeleton;
  MirrorSettings settings{.events = {{"footstep_left", "footstep_right"}}};
};

// Both start at the left foot's strike, so they are half a cycle apart. Their trunks sway
// differently by a few degrees.
TEST_F(MannequinMirror, AStepLeftBecomesAStepRight) {
  const Clip image = Reflect(Named("step_left"));
  ExpectSamePositions(image, Named("step_right"), image.duration / 2, 0.025);
  for (const char* part : {"root", "hips", "foot", "toe"}) {
    ExpectSamePositions(image, Named("step_right"), image.duration / 2, 1e-3, part);
  }
  EXPECT_EQ(image.events.at(0), (ClipEvent{0, "footstep_right"}));
  EXPECT_EQ(image.tracks.size(), Named("step_left").tracks.size());
}

TEST_F(MannequinMirror, OnceReflectsEveryJointAndTwiceChangesNothing) {
  for (const char* name : {"run", "attack", "wave"}) {
    const Clip image = Reflect(Named(name));
    EXPECT_LT(WorstMiss(skeleton, settings, Named(name), image), 1e-5) << name;
    ExpectSamePositions(Reflect(image), Named(name), 0, 1e-5);
    EXPECT_EQ(Reflect(image).events, Named(name).events);
  }
}

TEST_F(MannequinMirror, RefusesWhatHasNoImage) {
  const auto refused = [&](const MirrorSettings& bad, ErrorCode code, const char* message) {
    EXPECT_TRUE(Fails(Mirror::Create(skeleton, bad), code, message)) << message;
  };
  using enum ErrorCode;
  refused({{{"hand_l", "paw_r"}}}, kNotFound, "'paw_r'");
  refused({{{"hand_l", "hand_r"}, {"foot_l", "hand_r"}}}, kInvalid, "'hand_r' is in two pairs");
  refused({{{"toe_l", "toe_r"}}}, kInvalid, "their parents must be a pair");
  refused({{{"thigh_l", "thigh_r"}}}, kInvalid, "is in no pair");
  refused({.reference = std::vector<Transform>(2)}, kInvalid, "has 2 joints");
  refused({.lateral = Vec3(0)}, kInvalid, "lateral axis");
  EXPECT_TRUE(
      Fails(Must(Mirror::Create(skeleton, settings)).Reflect({.name = "a", .additive = true}),
            kInvalid, "'a' is additive"));
}

TEST(Mirror, NeedsNeitherRelatedAxesNorASymmetricRestPose) {
  Dice dice(1, "axes", 0);
  const auto number = [&] { return static_cast<float>(dice.Between(-1, 1)); };
  const auto any_turn = [&] { return Normalize({number(), number(), number(), number()}); };

  // Symmetric about z = 0 in the reference, with axes at random.
  SkeletonDefinition crab{
      "crab", {{"body"}, {"a", 0}, {"b", 0}, {"a2", 1}, {"b2", 2}, {"a3", 3}, {"b3", 4}}};
  const std::vector<Vec3> places{{0, 1, 0},  {0, 1, 1}, {0, 1, -1}, {1, 1, 2},
                                 {1, 1, -2}, {1, 0, 3}, {1, 0, -3}};
  MirrorSettings settings{.joints = {{"a", "b"}, {"a2", "b2"}, {"a3", "b3"}}, .lateral = {0, 0, 2}};
  std::vector<Quat> axes;
  for (Joint& joint : crab.joints) {
    const Vec3 place = places[axes.size()];
    axes.push_back(any_turn());
    const bool top = joint.parent == kNoJoint;
    const Quat undo = top ? kNoRotation : glm::conjugate(axes[joint.parent]);
    settings.reference.push_back(
        {undo * (top ? place : place - places[joint.parent]), undo * axes.back()});
    joint.rest = {settings.reference.back().translation, any_turn()};
  }
  const auto skeleton = Must(Skeleton::Create(crab));

  Clip clip{.name = "scuttle"};
  for (const auto& [joint, channel] : {std::pair(0, Channel::kTranslation),
                                       {0, Channel::kRotation},
                                       {1, Channel::kRotation},
                                       {4, Channel::kRotation},
                                       {3, Channel::kTranslation}}) {
    Track& track = clip.tracks.emplace_back(MakeTrack(TargetOf(*skeleton, joint), channel));
    track.interpolation = Interpolation::kCubic;
    track.times = {0, 1};
    for (int i = 0; i < 2 * track.stride(); ++i) track.values.push_back(number());
  }
  AppendKey(clip.tracks.emplace_back(MakeTrack(TargetOf(*skeleton, 2), Channel::kScale)), 0,
            Vec3(2));
  const Clip image = Must(Must(Mirror::Create(*skeleton, settings)).Reflect(clip));
  EXPECT_LT(WorstMiss(*skeleton, settings, clip, image), 1e-4);
}

TEST(Mirror, ReflectsCaptureWhoseZeroPoseIsNoBody) {
  POSED_NEEDS_CORPUS();
  const auto load = [](const std::string& take) {
    const auto path = test::CorpusPath("mocap/accad-male1/Male1_" + take + ".bvh");
    return Must(Import(Must(ReadFileSet(path)), {.scale = 0.01}));
  };
  const SourceAsset stand = load("A1_Stand");
  const Skeleton& skeleton = *stand.skeleton;
  MirrorSettings settings;
  for (const std::string part :
       {"Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"}) {
    settings.joints.emplace_back("Left" + part, "Right" + part);
  }
  for (const auto& local : oracle::Sample(skeleton, stand.clips[0], 0).joints) {
    settings.reference.push_back({local.translation, Quat(local.rotation), local.scale});
  }
  const std::vector<DVec3> standing = Positions(skeleton, stand.clips[0], 0);
  settings.lateral =
      standing[Must(skeleton.Find("LeftUpLeg"))] - standing[Must(skeleton.Find("RightUpLeg"))];
  settings.lateral.y = 0;
  const Mirror mirror = Must(Mirror::Create(skeleton, settings));
  for (const char* take : {"B9_WalkToTurnLeft90", "C11_RunTurnLeft90", "B22_SideStepLeft"}) {
    const Clip clip = load(take).clips[0];
    const Clip image = Must(mirror.Reflect(clip));
    // The standing spine is 2 cm off centre. The legs, which come last, do not hang from it.
    const int legs = Must(skeleton.Find("LeftUpLeg"));
    EXPECT_LT(WorstMiss(skeleton, settings, clip, image, standing[0]), 0.05) << take;
    EXPECT_LT(WorstMiss(skeleton, settings, clip, image, standing[0], legs), 0.01) << take;
  }
}

}  // namespace
}  // namespace posed::matching
