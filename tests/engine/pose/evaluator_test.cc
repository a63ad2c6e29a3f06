#include "engine/pose/evaluator.h"

#include <algorithm>
#include <deque>
#include <set>

#include <gtest/gtest.h>

#include "engine/asset/additive.h"
#include "engine/format/import.h"
#include "engine/pose/gap.h"
#include "engine/pose/mask.h"
#include "engine/pose/vector_target.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/recipe_oracle.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

oracle::Sources& Sources() {
  static oracle::Sources sources;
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

Quat AnyRotation(std::mt19937& random) {
  return Rx(Uniform(random, -90, 90)) * Ry(Uniform(random, -180, 180)) *
         Rz(Uniform(random, -90, 90));
}

Vec3 AnyPoint(std::mt19937& random) {
  return {Uniform(random, -0.5, 0.5), Uniform(random, -0.5, 0.5), Uniform(random, -0.5, 0.5)};
}

// Makes recipes of every kind of step, from a character whose last clip is additive.
class StackMaker {
 public:
  StackMaker(std::mt19937& random, const Character& character, RecipeBook& book)
      : random_(random), character_(character), skeleton_(character.skeleton()), book_(book) {}

  void AddRecipe() {
    book_.Begin(skeleton_);
    AddMix(Mix::Base::kRest, nullptr);
    for (int steps = 0; steps < 3; ++steps) AddSteps(random_() % 6);
  }

 private:
  void AddSteps(size_t kind) {
    if (kind == 0) return AddMix(Mix::Base::kTop, AnyMask());
    if (kind == 1) return book_.Add(Shift{AnyPoint(random_)});
    if (kind == 2) {
      AddMix(Mix::Base::kRest, nullptr);
      book_.Add(BlendTowards{Weight(Uniform(random_, 0, 1))});
    } else if (kind == 3) {
      AddMix(Mix::Base::kNoChange, AnyMask());
      book_.Add(AddDifference{});
    } else if (kind == 4) {
      const auto reference =
          std::make_shared<FrozenPose>(Freeze(skeleton_, Evaluate(AnyMovingPose().now)));
      book_.KeepAlive(reference);
      book_.Add(Hold{reference.get()});
      AddMix(Mix::Base::kTop, AnyMask());
      book_.Add(AddDifference{reference.get()});
    } else if (const auto gap =
                   Gap::Measure(AnyMovingPose(), AnyMovingPose(), Gap::Extent::kEverything)) {
      book_.KeepAlive(gap);
      book_.Add(gap->After(kSecond / 10, kSecond));
    }
  }

  const Animation& AnyClip(bool additive) {
    const size_t last = character_.animations().size() - 1;
    const Animation& clip = *std::next(character_.animations().begin(),
                                       static_cast<int>(additive ? last : random_() % last))
                                 ->second;
    Sources()[&clip.baked()] = &clip.source();
    return clip;
  }

  Time AnyTime(const Animation& clip) {
    return clip.timeline().TimeOfPhase(Uniform(random_, 0, 0.9F));
  }

  void AddMix(Mix::Base base, const Mask* mask) {
    for (int n = 0; n < 2; ++n) {
      const Animation& clip = AnyClip(base == Mix::Base::kNoChange);
      book_.Add(Sample{&clip.baked(), SampleTime(AnyTime(clip)), Weight(Uniform(random_, 0, 0.5))});
    }
    book_.EndMix(base, mask);
  }

  // Null, or with whole groups at zero.
  const Mask* AnyMask() {
    if (random_() % 3 == 0) return nullptr;
    std::vector<float> weights(skeleton_.joint_count());
    for (size_t i = 0; i < weights.size(); ++i) {
      weights[i] = i / kRowLanes % 2 == 1 ? 0 : std::clamp(Uniform(random_, -1, 2), 0.0F, 1.0F);
    }
    const auto mask = std::make_shared<Mask>(skeleton_, weights);
    book_.KeepAlive(mask);
    return mask.get();
  }

  MovingPose AnyMovingPose() {
    const Animation& clip = AnyClip(false);
    const Time time = AnyTime(clip);
    RecipeBook& book = books_.emplace_back();
    book.AddAlone(skeleton_, clip.baked(), time);
    book.AddAlone(skeleton_, clip.baked(), time + MovingPose::kInterval);
    return {book[0], book[0], book[1]};
  }

  std::mt19937& random_;
  const Character& character_;
  const Skeleton& skeleton_;
  RecipeBook& book_;
  std::deque<RecipeBook> books_;
};

// One of each kind, on the chain above `end`, which has at least three ancestors.
void AddAdjustments(std::mt19937& random, const Skeleton& skeleton, int end, RecipeBook& book) {
  const std::span<const int> parents = skeleton.parents();
  const int mid = parents[end];
  const int upper = random() % 2 == 0 ? parents[mid] : parents[parents[mid]];
  const float weight = std::min(Uniform(random, 0.1F, 1.5), 1.0F);
  book.Adjust(SetLocal{mid, AnyPoint(random), AnyRotation(random)});
  book.Adjust(Offset{end, AnyPoint(random)});
  book.Adjust(Turn{mid, AnyRotation(random)});
  book.Adjust(Reach{{upper, mid, end},
                    skeleton.rest_model()[end].origin + AnyPoint(random),
                    weight,
                    random() % 2 == 0,
                    AnyPoint(random)});
  book.Adjust(Orient{end, AnyRotation(random), weight});
  if (random() % 2 == 0) return;
  book.Adjust(Pin{upper, AnyPoint(random), AnyRotation(random), weight});
  book.Adjust(Pin{end, AnyPoint(random), AnyRotation(random), weight});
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
  const oracle::Pose want = oracle::Evaluate(recipe, Sources());
  const auto want_model = oracle::ToModel(skeleton, want);
  EXPECT_LE(oracle::PoseError(skeleton, want_model, got.model), bound);
  std::vector<Affine> from_local(got.model.size());
  skeleton.ToModel(got.local, from_local);
  EXPECT_LE(oracle::PoseError(skeleton, want_model, from_local), bound);
  for (size_t i = 0; i < want.curves.size(); ++i) EXPECT_NEAR(got.curves[i], want.curves[i], 5e-4);
}

// On every target: the oracle's pose, the same bits as the first target, and the same bits for a
// recipe alone as in a batch. Each clip is within the baking bound by itself, but in a mix its
// errors can meet a longer lever.
void CheckEveryTarget(const RecipeBook& book, double bound = 2 * oracle::kBakingBound) {
  const std::vector<Pose> first = EvaluateTogether(book);
  for (const std::string& target : VectorTargets()) {
    SCOPED_TRACE(target);
    Must(UseVectorTarget(target));
    ASSERT_EQ(CurrentVectorTarget(), target);
    const std::vector<Pose> poses = EvaluateTogether(book);
    for (size_t i = 0; i < book.size(); ++i) {
      SCOPED_TRACE(i);
      ExpectOracle(book[i], poses[i], bound);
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

TEST(Evaluator, EveryKindOfStepMatchesTheOracleOnEveryTarget) {
  std::mt19937 random(9);
  RecipeBook book;
  for (const int joints : {5, 27}) {
    for (const bool scaled : {false, true}) {
      SourceAsset asset = RandomAsset(random, joints, 6, scaled);
      asset.clips.back() = Must(MakeAdditive(asset.clips.back(), *asset.skeleton, {}));
      const auto character = Must(Character::Create("a", asset));
      book.KeepAlive(character);
      StackMaker maker(random, *character, book);
      for (int i = 0; i < 30; ++i) maker.AddRecipe();
    }
  }
  std::set<size_t> kinds;
  for (size_t i = 0; i < book.size(); ++i) {
    for (const Step& step : book[i].steps) kinds.insert(step.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Step>);
  CheckEveryTarget(book);
}

TEST(Evaluator, EveryKindOfAdjustmentMatchesTheOracleOnEveryTarget) {
  std::mt19937 random(10);
  SkeletonDefinition chain{"chain", {}};
  for (int i = 0; i < 11; ++i) {
    const Vec3 scale(i % 4 == 1 ? 1.25 : 1);
    chain.joints.push_back(
        {fmt::format("j{}", i), i - 1, {AnyPoint(random), AnyRotation(random), scale}});
  }
  const auto skeleton = Must(Skeleton::Create(chain));
  RecipeBook book;
  std::set<size_t> kinds;
  for (int i = 0; i < 200; ++i) {
    book.Begin(*skeleton);
    book.EndMix();
    AddAdjustments(random, *skeleton, 3 + i % 8, book);
    for (const Adjustment& adjustment : book[i].adjustments) kinds.insert(adjustment.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Adjustment>);
  CheckEveryTarget(book, 2e-5);  // No clip, so no baking error.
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
