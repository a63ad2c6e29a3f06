#include "engine/wire/recipe_codec.h"

#include <cmath>
#include <functional>
#include <set>

#include <gtest/gtest.h>

#include "engine/pose/gap.h"
#include "engine/pose/mask.h"
#include "tests/engine/wire/recipe_link.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using wire::RecipeState;
using Kind = RecipeState::Kind;

constexpr Time kFrame = kSecond / 30;

TEST(RecipeCodec, EveryStepAdjustmentAndEncodingGivesTheServersBits) {
  std::mt19937 random(1);
  std::array cooks = {Cook(VariedAsset(random, 21, true)), Cook(VariedAsset(random, 9, false))};
  std::set<Encoding> encodings;
  std::set<Interpolation> keyed;
  for (const Cook& cook : cooks) {
    for (const auto& animation : cook.animations()) {
      for (const Block& block : animation->baked().blocks) encodings.insert(block.encoding);
      const KeyedTracks tracks(animation->baked());
      for (const Track* track : tracks.tracks) keyed.insert(track->interpolation);
    }
  }
  EXPECT_EQ(encodings.size(), 5U);
  EXPECT_TRUE(keyed.contains(Interpolation::kStep) && keyed.contains(Interpolation::kCubic));

  // One actor, which changes its numbers, its shape and its skeleton at different rates.
  RecipeLink link;
  for (uint32_t i = 0; i < 2000; ++i) {
    const Recipe recipe = cooks[i / 50 % 2].Make(i / 3, i / 2);
    link.Send(1, recipe, i * kFrame);
    ASSERT_TRUE(SameBits(link.ClientPose(1), Evaluate(recipe))) << i;
  }
  for (const int count : link.kinds()) EXPECT_GT(count, 50);
}

class StickRecipes : public ::testing::Test {
 protected:
  // `times` are in seconds, one for each of the clips of 1, 2 and 4 s.
  void Play(std::vector<double> times) {
    book_.Clear();
    book_.Begin(*skeleton_);
    for (size_t i = 0; i < times.size(); ++i) {
      book_.Add(Sample{&clips_[i]->baked(), SampleTime(FromSeconds(times[i])), Weight(0.25F)});
    }
    book_.EndMix();
  }

  size_t SendAt(double seconds) { return link_.Send(1, book_[0], FromSeconds(seconds)); }

  std::shared_ptr<const Animation> Rise(double seconds) const {
    return Must(Animation::Create(
        *skeleton_, MakeClip("rise", {Moves(kLeg, {{0, Vec3(0)}, {seconds, kAxisY}})})));
  }

  std::shared_ptr<const Gap> GapAt(int block, int blocks) const {
    std::vector<Row> rows(blocks * Gap::kRowsPerBlock);
    rows[block * Gap::kRowsPerBlock].fill(0.1F);
    return std::make_shared<Gap>(rows);
  }

  // A good state, changed, is encoded all the same.
  Status DecodeChanged(const std::function<void(RecipeState&)>& change) {
    Play({0.5});
    RecipeState state;
    Must(state.Capture(book_[0]));
    change(state);
    RecipeState decoded;
    Status status = Decode(Encoded(state), nullptr, {}, decoded);
    EXPECT_EQ(decoded.empty(), !status);
    return status;
  }

  std::shared_ptr<const Skeleton> skeleton_ = Stick();
  std::array<std::shared_ptr<const Animation>, 3> clips_ = {Rise(1), Rise(2), Rise(4)};
  RecipeBook book_;
  RecipeLink link_;
};

TEST_F(StickRecipes, ClipsThatPlayOnTakeABitEachEvenAsTheyLoop) {
  Play({0.9, 1.95, 1});
  SendAt(0);
  Play({0.1, 0.15, 1.2});
  EXPECT_EQ(SendAt(0.2), 1 + 3U);
}

TEST_F(StickRecipes, AClipInPhaseWithTheOneBeforeTakesSixBits) {
  Play({0.1, 0.2, 0.4});
  SendAt(0);
  Play({0.2, 0.4, 0.8});
  // Not steady, not played, the guess, no miss, the same weight.
  EXPECT_EQ(SendAt(0.1), 1 + 1 + 2 * (1 + 1 + 2 + 1 + 1U));
}

TEST_F(StickRecipes, WhatStaysAsItWasTakesABitAtMost) {
  const auto gap = GapAt(0, 1);
  const Mask mask(*skeleton_, std::vector<float>{0, 1, 0.5F, 0});
  const FrozenPose pose = Freeze(*skeleton_, SamplePose(*skeleton_, clips_[0]->baked(), kFrame));
  book_.Begin(*skeleton_);
  book_.Add(Hold{&pose});
  book_.EndMix(Mix::Base::kTop, &mask);
  book_.Add(gap->After(kFrame, kSecond));
  book_.Adjust(Reach{{kRoot, kArm, kHand}, Vec3(0.7F), 0.5F});
  SendAt(0);
  EXPECT_EQ(SendAt(1), 1 + 2U);
}

TEST_F(StickRecipes, AnOperandIsKnownByItsContentAndNotItsAddress) {
  FrozenPose pose = Freeze(*skeleton_, SamplePose(*skeleton_, clips_[0]->baked(), kFrame));
  const FrozenPose twin = pose;
  const auto hold = [&](const FrozenPose& held) {
    book_.Clear();
    book_.Begin(*skeleton_);
    book_.Add(Hold{&held});
    return SendAt(0);
  };
  hold(twin);
  EXPECT_EQ(hold(pose), 1U);
  skeleton_->layout().SetCurve(pose.rows, 0, 0.75F);
  hold(pose);
  EXPECT_EQ(link_.ClientPose(1).curves[0], 0.75F);
}

TEST_F(StickRecipes, CapturingAgainCopiesNothingAndKeepsItsMemory) {
  const auto gap = GapAt(0, 1);
  Play({0.1, 0.2});
  book_.Add(gap->After(kFrame, kSecond));
  RecipeState first, second;
  Must(first.Capture(book_[0]));
  Must(second.Capture(book_[0], &first));
  EXPECT_TRUE(second.operands == first.operands);
  const auto* operations = second.operations.data();
  Must(second.Capture(book_[0]));
  EXPECT_TRUE(second.operands == first.operands);
  EXPECT_EQ(second.operations.data(), operations);
}

TEST_F(StickRecipes, DecodingNeedsNoPacksAndListsThoseThatEvaluatingDoes) {
  Play({0.1, 0.2});
  SendAt(0);
  std::vector<uint64_t> hashes;
  link_.received(1).ListPacks(hashes);
  link_.received(1).ListPacks(hashes);
  EXPECT_EQ(hashes,
            (std::vector{skeleton_->hash(), clips_[0]->baked().hash, clips_[1]->baked().hash}));
  RecipeBook book;
  for (const uint64_t hash : hashes) {
    EXPECT_TRUE(Fails(link_.received(1).AddTo(book, link_.cache()), ErrorCode::kNotFound,
                      fmt::format("{:016x}", hash)));
    Must(link_.cache().Add(hash, Must(link_.shelf().Find(hash))));
  }
  Must(link_.received(1).AddTo(book, link_.cache()));
  EXPECT_EQ(book.size(), 1U);
}

TEST_F(StickRecipes, WhatTheEvaluatorTrustsIsChecked) {
  using Operation = RecipeState::Operation;
  const auto refuses = [&](const std::vector<Operation>& more, std::string_view why) {
    return Fails(DecodeChanged([&](RecipeState& state) {
                   state.operations.insert(state.operations.end(), more.begin(), more.end());
                 }),
                 why.ends_with("limit") ? ErrorCode::kOverLimit : ErrorCode::kInvalid, why);
  };
  const Operation mix{Kind::kMix};
  EXPECT_TRUE(DecodeChanged([](RecipeState&) {}));
  EXPECT_TRUE(refuses({mix}, "leave 2 poses"));
  EXPECT_TRUE(refuses({mix, mix, mix}, "4 poses on the stack are more than the limit"));
  EXPECT_TRUE(refuses({{Kind::kBlendTowards}}, "needs 2 poses"));
  EXPECT_TRUE(refuses({{Kind::kMix, {0, 1, 2}}}, "mix 2 samples, and there are 1"));
  EXPECT_TRUE(refuses({{Kind::kMix, {0, 17}}}, "17 samples in a mix are more than the limit"));
  EXPECT_TRUE(refuses({{Kind::kMix, {0, 0, 3}}}, "no base 3"));
  EXPECT_TRUE(refuses({{Kind::kMix, {1, 0, 2}}}, "operand 1 is no mask"));
  EXPECT_TRUE(refuses({{Kind::kHold}}, "operand 0 is no pose"));
  EXPECT_TRUE(refuses({{Kind::kSettle}}, "operand 0 is no gap"));
  EXPECT_TRUE(refuses({{Kind::kTurn, {4}}}, "joint 4 does not exist"));
  EXPECT_TRUE(refuses({{Kind::kReach, {0, 1, 4}}}, "joint 4 does not exist"));
  EXPECT_TRUE(refuses({{Kind::kTurn}, {Kind::kShift}}, "cannot follow an adjustment"));
  EXPECT_TRUE(refuses({{Kind::kShift, {}, {0, 0, std::bit_cast<uint32_t>(NAN)}}}, "NaN"));
  EXPECT_TRUE(refuses(std::vector<Operation>(257, {Kind::kPin}),
                      "257 pins in a run are more than the limit"));
  EXPECT_TRUE(Fails(DecodeChanged([](RecipeState& state) { state.samples[0].weight = 0; }),
                    ErrorCode::kInvalid, "above zero"));
  // The stick has four blocks.
  EXPECT_TRUE(Fails(DecodeChanged([&](RecipeState& state) { state.operands = {GapAt(4, 5)}; }),
                    ErrorCode::kInvalid, "does not fit"));
}

TEST_F(StickRecipes, PacksThatDoNotFitTheRecipeAreRefused) {
  Play({0.1});
  book_.Adjust(Reach{{kRoot, kArm, kHand}});
  SendAt(0);
  link_.ClientPose(1);
  std::mt19937 random(1);
  const Cook other(RandomAsset(random, 9, 1, false));
  const BakedClip& foreign = other.animations()[0]->baked();
  Must(link_.cache().Add(foreign.hash, wire::Pack(foreign)));

  RecipeBook book;
  RecipeState state = link_.received(1);
  state.operations[1].keys[2] = kLeg;
  EXPECT_TRUE(Fails(state.AddTo(book, link_.cache()), ErrorCode::kInvalid, "do not descend"));
  state.samples[0].clip = foreign.hash;
  EXPECT_TRUE(Fails(state.AddTo(book, link_.cache()), ErrorCode::kInvalid, "for 9 joints"));
  state.samples[0].clip = state.skeleton;
  EXPECT_TRUE(Fails(state.AddTo(book, link_.cache()), ErrorCode::kInvalid, "wrong kind"));
  EXPECT_EQ(book.size(), 0U);
}

TEST_F(StickRecipes, TheServerLearnsOfARecipeThatNoClientWouldTake) {
  Play({0.1});
  book_.Adjust(Offset{kArm, Vec3(INFINITY)});
  RecipeState state;
  EXPECT_TRUE(Fails(state.Capture(book_[0]), ErrorCode::kInvalid, "operation 1", "infinity"));
  EXPECT_TRUE(state.empty());
}

TEST(RecipeCodec, AnotherSimulationVersionIsRefused) {
  Bytes bytes;
  wire::BitWriter out(bytes);
  out.WriteExpGolomb(wire::kRecipeFormatVersion);
  out.WriteExpGolomb(kSimulationVersion + 1);
  out.Align();
  RecipeState state;
  EXPECT_TRUE(Fails(Decode(bytes, nullptr, {}, state), ErrorCode::kInvalid, "simulation version"));
}

}  // namespace
}  // namespace posed::test
