#include "engine/pose/evaluator.h"

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "engine/format/import.h"
#include "engine/pose/vector_target.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/oracle.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

std::map<const BakedClip*, const Clip*>& Sources() {
  static std::map<const BakedClip*, const Clip*> sources;
  return sources;
}

// Mixes of up to five clips, with weights that sum to less than 1 and to more.
void AddRandomRecipes(std::mt19937& random, const Character& character, int count,
                      RecipeBook& book) {
  for (int i = 0; i < count; ++i) {
    book.Begin(character.skeleton());
    for (int n = i % 6; n > 0; --n) {
      auto entry = character.animations().begin();
      std::advance(entry, random() % character.animations().size());
      const Time time(random() % (entry->second->timeline().period().count() + 1));
      Sources()[&entry->second->baked()] = &entry->second->source();
      book.Add(Sample{&entry->second->baked(), SampleTime(time), Weight(Uniform(random, 0, 0.9F))});
    }
    book.EndMix();
  }
}

oracle::Pose AskOracle(const Recipe& recipe) {
  std::vector<oracle::BoundClip> clips;
  std::vector<oracle::Input> inputs;
  clips.reserve(recipe.samples.size());
  for (const Sample& sample : recipe.samples) {
    inputs.push_back({&clips.emplace_back(*recipe.skeleton, *Sources().at(sample.clip)),
                      sample.time.seconds(), sample.weight.value()});
  }
  return oracle::Mix(*recipe.skeleton, inputs);
}

std::vector<Pose> EvaluateTogether(const RecipeBook& book) {
  std::vector<Pose> poses(book.size());
  std::vector<Recipe> recipes;
  std::vector<PoseOutput> outputs;
  for (size_t i = 0; i < book.size(); ++i) {
    const Skeleton& skeleton = *recipes.emplace_back(book[i]).skeleton;
    poses[i].local.resize(skeleton.joint_count());
    poses[i].model.resize(skeleton.joint_count());
    poses[i].curves.resize(skeleton.curve_count());
    outputs.push_back({poses[i].local, poses[i].model, poses[i].curves});
  }
  Evaluator().Evaluate(recipes, outputs);
  return poses;
}

bool SameBits(const Pose& a, const Pose& b) {
  const auto same = [](const auto& x, const auto& y) {
    return std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y)));
  };
  return same(a.local, b.local) && same(a.model, b.model) && same(a.curves, b.curves);
}

void ExpectOracle(const Recipe& recipe, const Pose& got, double bound) {
  const Skeleton& skeleton = *recipe.skeleton;
  const oracle::Pose want = AskOracle(recipe);
  const auto want_model = oracle::ToModel(skeleton, want);
  EXPECT_LE(oracle::PoseError(skeleton, want_model, got.model), bound);
  std::vector<Affine> from_local(got.model.size());
  skeleton.ToModel(got.local, from_local);
  EXPECT_LE(oracle::PoseError(skeleton, want_model, from_local), bound);
  for (size_t i = 0; i < want.curves.size(); ++i) EXPECT_NEAR(got.curves[i], want.curves[i], 5e-4);
}

// On every target: the oracle's pose, the same bits as the first target, and the same bits for a
// recipe alone as in a batch.
void CheckEveryTarget(const RecipeBook& book) {
  const std::vector<Pose> first = EvaluateTogether(book);
  for (const std::string& target : VectorTargets()) {
    SCOPED_TRACE(target);
    Must(UseVectorTarget(target));
    ASSERT_EQ(CurrentVectorTarget(), target);
    const std::vector<Pose> poses = EvaluateTogether(book);
    for (size_t i = 0; i < book.size(); ++i) {
      SCOPED_TRACE(i);
      // Each clip is within the bound by itself. In a mix its errors can meet a longer lever.
      ExpectOracle(book[i], poses[i], 2 * oracle::kBakingBound);
      ASSERT_TRUE(SameBits(poses[i], first[i]));
      ASSERT_TRUE(SameBits(poses[i], Evaluate(book[i])));
    }
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

TEST(Evaluator, EveryTargetMatchesTheOracleAndTheOthersOnRandomRigs) {
  std::mt19937 random(6);
  RecipeBook book;
  for (const int joints : {1, 7, 16, 61}) {
    for (const bool scaled : {false, true}) {
      const auto character = Must(Character::Create("a", RandomAsset(random, joints, 6, scaled)));
      book.KeepAlive(character);
      AddRandomRecipes(random, *character, 21 + joints % 3, book);
    }
  }
  CheckEveryTarget(book);
}

TEST(Evaluator, EveryTargetMatchesTheOracleAndTheOthersOnARealCharacter) {
  POSED_NEEDS_CORPUS();
  const auto character =
      Must(Character::Create("a", Must(Import(Must(ReadFileSet(CorpusPath(kQuaternius)))))));
  std::mt19937 random(7);
  RecipeBook book;
  AddRandomRecipes(random, *character, 200, book);
  CheckEveryTarget(book);
}

TEST(Evaluator, AScaledPoseDoesNotDisturbItsNeighboursInABatch) {
  const auto stick = StickCharacter({MakeClip("grow", {Scales(kArm, {{0, {1, 3, 1}}})})});
  RecipeBook book;
  for (int i = 0; i < 8; ++i) {
    book.Begin(stick->skeleton());
    book.Add(Sample{&Must(stick->Find("grow"))->baked(), {}, Weight(i == 5 ? 1 : 0)});
    book.EndMix();
  }
  const std::vector<Pose> poses = EvaluateTogether(book);
  EXPECT_TRUE(Near(poses[4].model[kHand].origin, {0, 2, 0}));
  EXPECT_TRUE(Near(poses[5].model[kHand].origin, {0, 4, 0}));
}

TEST(Evaluator, UnevenScaleAboveARotationShears) {
  const auto stick = StickCharacter(
      {MakeClip("a", {Scales(kRoot, {{0, {-2, 1, 1}}}), Turns(kArm, {{0, Rz(45)}})})});
  const Pose pose = SamplePose(stick->skeleton(), Must(stick->Find("a"))->baked(), {});
  EXPECT_TRUE(Near(pose.model[kArm].x, {-1.41421, 0.70711, 0}));
  EXPECT_TRUE(Near(pose.model[kHand].origin, {1.41421, 1.70711, 0}));
}

TEST(VectorTarget, OneThatTheMachineLacksIsRefused) {
  EXPECT_TRUE(Fails(UseVectorTarget("MMX"), ErrorCode::kInvalid, "'MMX'", VectorTargets().back()));
}

}  // namespace
}  // namespace posed::test
