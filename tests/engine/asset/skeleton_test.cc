#include "engine/asset/skeleton.h"

#include <cmath>

#include <gtest/gtest.h>

#include "engine/asset/limits.h"
#include "tests/support/near.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

auto Create(std::vector<Joint> joints) { return Skeleton::Create({"rig", std::move(joints)}); }

TEST(Skeleton, AJointIsFoundByPathOrByUniqueName) {
  const auto rig = Must(Create({{"hips"}, {"left", 0}, {"right", 0}, {"toe", 1}, {"toe", 2}}));
  EXPECT_EQ(Must(rig->Find("right")), 2);
  EXPECT_EQ(Must(rig->Find("hips/right/toe")), 4);
  EXPECT_TRUE(Fails(rig->Find("toe"), ErrorCode::kInvalid, "ambiguous", "hips/left/toe"));
  EXPECT_TRUE(Fails(rig->Find("rigth"), ErrorCode::kNotFound, "did you mean 'right'"));
}

TEST(Skeleton, UnnamedAndLikeNamedSiblingsGetPathsOfTheirOwn) {
  const auto rig = Must(Create({{""}, {"a", 0}, {"a", 0}}));
  EXPECT_EQ(rig->path(0), "~0");
  EXPECT_EQ(rig->path(1), "~0/a");
  EXPECT_EQ(rig->path(2), "~0/a~2");
}

TEST(Skeleton, AChildMayComeBeforeItsParent) {
  const auto rig = Must(Create({{"child", 1, {kAxisY}}, {"parent", kNoJoint, {kAxisZ, Rz(90)}}}));
  EXPECT_TRUE(Near(rig->rest_model()[0].origin, {-1, 0, 1}));
  EXPECT_TRUE(rig->Descends(0, 1));
  EXPECT_FALSE(rig->Descends(1, 0));
}

TEST(Skeleton, InverseBindsUndoTheRestPoseUnlessGiven) {
  const Affine given{.origin = {7, 0, 0}};
  const auto rig = Must(Create({{"a", kNoJoint, {kAxisY, Ry(90)}}, {"b", 0, {}, given}}));
  EXPECT_TRUE(Near(TransformPoint(rig->inverse_binds()[0], {1, 1, 0}), {0, 0, 1}));
  EXPECT_EQ(rig->inverse_binds()[1], given);
}

TEST(Skeleton, RoundingNoiseInScalesIsTakenOut) {
  EXPECT_FALSE(Must(Create({{"a", kNoJoint, {.scale = {1, 0.99999994F, 1}}}}))->rest_is_scaled());
  EXPECT_TRUE(Must(Create({{"a", kNoJoint, {.scale = {1, 0.999F, 1}}}}))->rest_is_scaled());
}

TEST(Skeleton, FaultsAreNamed) {
  EXPECT_TRUE(Fails(Create({}), ErrorCode::kInvalid, "at least one joint"));
  EXPECT_TRUE(Fails(Create({{"a", 1}, {"b", 0}}), ErrorCode::kInvalid, "cycle"));
  EXPECT_TRUE(Fails(Create({{"a", 0}}), ErrorCode::kInvalid, "'a'", "cycle"));
  EXPECT_TRUE(Fails(Create({{"a", 5}}), ErrorCode::kInvalid, "'a'", "parent 5"));
  EXPECT_TRUE(Fails(Create({{"a", kNoJoint, {{0, NAN, 0}}}}), ErrorCode::kInvalid, "'a'", "NaN"));
}

TEST(Skeleton, LimitsAreHeld) {
  EXPECT_TRUE(
      Fails(Create(std::vector<Joint>(limits::kJoints + 1)), ErrorCode::kOverLimit, "4096"));
  std::vector<Joint> chain;
  for (int i = 0; i <= limits::kJointDepth; ++i) chain.push_back({"j", i - 1});
  EXPECT_TRUE(Fails(Create(chain), ErrorCode::kOverLimit, "nested"));
  chain.resize(100);
  for (Joint& joint : chain) joint.name = std::string(200, 'j');
  EXPECT_TRUE(Fails(Create(chain), ErrorCode::kOverLimit, "its path"));
}

}  // namespace
}  // namespace posed::test
