// Recipes as worlds make them, of real characters.

#include <filesystem>

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "tests/engine/wire/recipe_link.h"
#include "tests/support/corpus.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using namespace command;  // NOLINT(google-build-using-namespace)

SourceAsset FromCorpus(std::string_view file) {
  return Must(Import(Must(ReadFileSet(CorpusPath(file)))));
}

Handle Tell(World& world, uint64_t actor, Action action) {
  return Must(Must(world.Apply({{{ActorId{actor}, std::move(action)}}})).outcomes[0]).handle;
}

Action AnyAction(std::mt19937& random) {
  const auto part = [&] { return Uniform(random, 0.1F, 1); };
  const auto point = [&] { return DVec3{part(), part(), part()}; };
  const auto rotation = [&] { return Rx(90 * part()); };
  constexpr std::array kTriggers = {"jump", "attack", "wave"};
  switch (random() % 14) {
    case 0:
      return SetParameter{"velocity_z", 4.0 * part()};
    case 1:
      return SetParameter{"aim_yaw", 60.0 * part()};
    case 2:
      return SetLayerWeight{"aim", part(), part()};
    case 3:
      return BeginDrivenOneShot{"attack", part(), {part(), point()}};
    case 4:
      return PlayOneShot{"jump"};
    case 5:
      return SetJointOffset{"spine", point()};
    case 6:
      return SetJointRotation{"hand_r", rotation(), part()};
    case 7:
      return SetIk{"foot_l", point(), part(), point(), rotation(), part()};
    case 8:
      return SetPoseOverride{{{"hand_r", point(), rotation()}}, part(), part()};
    case 9:
      return ClearPoseOverride{part()};
    case 10:
      return SetGarment{"", random() % 2 == 0, point()};
    case 11:
      return SetRootMotion{static_cast<RootMotionMode>(random() % 3)};
    default:
      return Trigger{kTriggers[random() % 3]};
  }
}

TEST(RecipeStream, TheMannequinsGraphArrivesBitForBitAtAnyRate) {
  World world(60, LibraryOf(Must(Character::Create("mannequin", MakeMannequin()))));
  constexpr uint64_t kActors = 24;
  for (uint64_t id = 1; id <= kActors; ++id) Tell(world, id, Spawn{"mannequin"});
  std::mt19937 random(2);
  RecipeLink link;
  Frame frame;
  for (int tick = 0; tick < 400; ++tick) {
    Must(world.Apply({{{ActorId{1 + random() % kActors}, AnyAction(random)}}}));
    world.Step(frame);
    for (size_t i = 0; i < frame.size(); ++i) {
      if (random() % 3 != 0) continue;
      link.Send(i, frame.recipe(i), frame.time());
      ASSERT_TRUE(SameBits(link.ClientPose(i), Evaluate(frame.recipe(i)))) << tick << " " << i;
    }
  }
  for (size_t kind = 0; kind < link.kinds().size(); ++kind) {
    EXPECT_GT(link.kinds()[kind], 0) << kind;
  }
}

class CorpusRecipes : public ::testing::TestWithParam<std::string_view> {};

TEST_P(CorpusRecipes, ArriveBitForBit) {
  POSED_NEEDS_CORPUS();
  SourceAsset asset = FromCorpus(GetParam());
  asset.clips.resize(std::min<size_t>(asset.clips.size(), 10));  // Baking is the slow part.
  Cook cook(asset);
  RecipeLink link;
  for (uint32_t i = 0; i < 300; ++i) {
    const Recipe recipe = cook.Make(i / 2, i);
    link.Send(1, recipe, i * kSecond / 30);
    ASSERT_TRUE(SameBits(link.ClientPose(1), Evaluate(recipe))) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Files, CorpusRecipes,
                         ::testing::Values(kQuaternius, "characters/kaykit/Knight.glb",
                                           "characters/RobotExpressive.glb",
                                           "gltf/khronos/InterpolationTest/interpolation_test.gltf",
                                           "gltf/khronos/AnimatedMorphCube.glb",
                                           "bvh/cmu_12_01_walk.bvh"));

// The load tester's mixer scenario: three actors in four blend three clips, the fourth cross-fades,
// and each is told something once a second. It counts the first frame, which has no base.
double BytesAPose(bool synchronized) {
  constexpr uint64_t kActors = 500;
  constexpr int kRate = 30;
  constexpr int kFrames = 5 * kRate;
  constexpr double kFade = 0.3;
  const std::array<std::string, 3> gaits = {"Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"};
  SourceAsset asset = FromCorpus(kQuaternius);
  std::erase_if(asset.clips,
                [&](const Clip& clip) { return !std::ranges::count(gaits, clip.name); });
  World world(kRate, LibraryOf(Must(Character::Create("subject", std::move(asset)))));

  std::mt19937 random(3);
  std::vector<std::array<Handle, 3>> handles(kActors + 1);
  const auto drive = [&](uint64_t id, bool first) {
    if (id % 4 == 0) {
      SwitchTo to{gaits[random() % 3], first ? 0 : kFade};
      to.start_time = Uniform(random, 0, 0.6F);
      Tell(world, id, to);
      return;
    }
    const std::array shares = {Uniform(random, 1, 9), Uniform(random, 1, 9), Uniform(random, 1, 9)};
    for (size_t i = 0; i < 3; ++i) {
      const float weight = shares[i] / (shares[0] + shares[1] + shares[2]);
      if (first) {
        handles[id][i] = Tell(world, id,
                              Play{.clip = gaits[(id + i) % 3],
                                   .weight = weight,
                                   .start_time = Uniform(random, 0, 9)});
      } else {
        Tell(world, id, SetPlayback{.handle = handles[id][i], .weight = weight, .fade = kFade});
      }
    }
  };
  for (uint64_t id = 1; id <= kActors; ++id) {
    Tell(world, id, Spawn{.asset = "subject", .bare = true});
    Tell(world, id, SetMixer{.synchronized = synchronized});
    drive(id, true);
  }

  RecipeLink link;
  Frame frame;
  size_t bits = 0;
  for (int tick = 0; tick < kFrames; ++tick) {
    for (uint64_t id = 1 + tick % kRate; id <= kActors; id += kRate) drive(id, false);
    world.Step(frame);
    for (size_t i = 0; i < kActors; ++i) bits += link.Send(i, frame.recipe(i), frame.time());
  }
  for (size_t i = 0; i < kActors; ++i) {
    EXPECT_TRUE(SameBits(link.ClientPose(i), Evaluate(frame.recipe(i)))) << i;
  }
  const double bytes = static_cast<double>(bits) / (8 * kActors * kFrames);
  ::testing::Test::RecordProperty("bytes_per_pose", fmt::format("{:.2f}", bytes));
  return bytes;
}

TEST(RecipeStream, ACrowdOfBlendsTakesAtMostSixBytesAPose) {
  POSED_NEEDS_CORPUS();
  EXPECT_LE(BytesAPose(false), 6);
}

TEST(RecipeStream, SoDoesOneWhoseClipsShareAPhase) {
  POSED_NEEDS_CORPUS();
  EXPECT_LE(BytesAPose(true), 6);
}

}  // namespace
}  // namespace posed::test
