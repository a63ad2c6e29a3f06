// Damaged packs and recipes. What is accepted is evaluated, for the sanitizers to watch.

#include <gtest/gtest.h>

#include "tests/engine/wire/recipe_link.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using wire::RecipeState;

// Counts and kinds lie thickest at the front.
void Damage(std::mt19937& random, Bytes& bytes) {
  for (uint32_t left = 1 + random() % 3; left > 0; --left) {
    const size_t reach = std::min(bytes.size(), size_t{16} << random() % 12);
    const auto at = static_cast<ptrdiff_t>(random() % reach);
    const auto any = static_cast<uint8_t>(random());
    switch (random() % 8) {
      case 0:
        bytes.insert(bytes.begin() + at, any);
        break;
      case 1:
        bytes[at] = any % 2 == 0 ? 0 : 0xff;
        break;
      case 2:
        bytes[at] = any;
        break;
      default:
        bytes[at] ^= 1 << any % 8;
    }
  }
}

void Exercise(const wire::Packed& packed, const Skeleton& skeleton) {
  if (const auto* other = std::get_if<0>(&packed)) {
    RecipeBook book;
    book.Begin(**other);
    book.EndMix();
    EXPECT_EQ(std::ssize(Evaluate(book[0]).model), (*other)->joint_count());
    return;
  }
  const BakedClip& clip = *std::get<1>(packed);
  wire::PackCache cache;
  Must(cache.Add(clip.hash, wire::Pack(clip)));
  Must(cache.Add(skeleton.hash(), wire::Pack(skeleton)));
  for (const Time time : {Time(0), kSecond * 2 / 5, 20'000 * kSecond}) {
    RecipeBook sent, received;
    sent.AddAlone(skeleton, clip, time);
    RecipeState state;
    Must(state.Capture(sent[0]));
    if (state.AddTo(received, cache)) Evaluate(received[0]);
  }
}

TEST(RecipeDamage, APackIsRefusedOrSafeToEvaluateEvenIfItsChecksumIsRight) {
  std::mt19937 random(6);
  const Cook cook(VariedAsset(random, 9, true));
  SkeletonDefinition definition = Stick()->definition();
  definition.skins = {{"body", {kHand}, {{}}}};
  definition.fields = {{kArm, "a", "b", Value::Text("c")},
                       {kArm, "a", "d", Value(ValueType::kVec2)}};
  std::vector<Bytes> packs = {wire::Pack(*Must(Skeleton::Create(definition)))};
  for (const auto& animation : cook.animations()) packs.push_back(wire::Pack(animation->baked()));

  constexpr int kRounds = 14'000;
  int accepted = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Bytes& good = packs[round % packs.size()];
    Bytes cut(good.begin(), good.begin() + static_cast<ptrdiff_t>(random() % good.size()));
    Reseal(cut);
    ASSERT_FALSE(wire::Unpack(cut));

    Bytes bytes = good;
    Damage(random, bytes);
    ASSERT_EQ(wire::Unpack(bytes).has_value(), bytes == good);
    Reseal(bytes);
    const Result<wire::Packed> packed = wire::Unpack(bytes);
    if (!packed) continue;
    ++accepted;
    // Damage that leaves the name as it was has changed nothing.
    if (wire::HashOf(*packed) == wire::HashOf(Must(wire::Unpack(good)))) {
      ASSERT_EQ(std::visit([](const auto& asset) { return wire::Pack(*asset); }, *packed), good);
    }
    Exercise(*packed, cook.skeleton());
  }
  EXPECT_GT(accepted, kRounds / 20);
  EXPECT_LT(accepted, kRounds * 9 / 10);
}

TEST(RecipeDamage, ARecipeIsRefusedOrSafeToEvaluate) {
  std::mt19937 random(7);
  Cook cook(VariedAsset(random, 12, true));
  wire::PackCache cache;
  Must(cache.Add(cook.skeleton().hash(), wire::Pack(cook.skeleton())));
  for (const auto& animation : cook.animations()) {
    Must(cache.Add(animation->baked().hash, wire::Pack(animation->baked())));
  }

  int refused = 0, evaluated = 0;
  RecipeState before, now, decoded, next;
  for (uint32_t round = 0; round < 1500; ++round) {
    Must(before.Capture(cook.Make(round, 0)));
    Must(now.Capture(cook.Make(round + round % 2, 1)));
    const RecipeState* base = round % 3 == 0 ? nullptr : &before;
    const Time elapsed(static_cast<int64_t>(random()) - (1 << 30));
    const Bytes good = Encoded(now, base, elapsed);
    for (int variant = 0; variant < 30; ++variant) {
      const Bytes cut(good.begin(), good.begin() + static_cast<ptrdiff_t>(random() % good.size()));
      ASSERT_TRUE(Fails(Decode(cut, base, elapsed, decoded), ErrorCode::kInvalid, "ends too soon"));

      Bytes bytes = good;
      Damage(random, bytes);
      if (!Decode(bytes, base, elapsed, decoded)) {
        ASSERT_TRUE(decoded.empty());
        ++refused;
        continue;
      }
      // It is as good a base as any.
      Must(Decode(Encoded(now, &decoded, elapsed), &decoded, elapsed, next));
      ASSERT_TRUE(next.samples == now.samples && next.operations == now.operations);
      RecipeBook book;
      if (!decoded.AddTo(book, cache)) continue;
      Evaluate(book[0]);
      ++evaluated;
    }
  }
  EXPECT_GT(refused, 5000);
  EXPECT_GT(evaluated, 5000);
}

}  // namespace
}  // namespace posed::test
