#include "engine/world/world.h"

#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using command::Despawn;
using command::Place;
using command::Play;
using command::Spawn;

constexpr ActorId kOne{1}, kTwo{2};

Clip Raised(float height) { return MakeClip("raise", {Moves(kLeg, {{0, {1, height, 0}}})}); }

TEST(World, ByDefaultOneFailureDoesNotHoldUpTheRest) {
  Stage stage(StickCharacter({Raised(1)}));
  const BatchResult result = Must(stage.world().Apply({{{kTwo, Play{"raise"}},
                                                        {kOne, Spawn{"stick"}},
                                                        {kTwo, Spawn{"stik"}},
                                                        {ActorId{}, Spawn{"stick"}},
                                                        {kOne, Play{"raise"}}}}));
  EXPECT_EQ(result.tick, Tick{1});
  EXPECT_TRUE(Fails(result.outcomes[0], ErrorCode::kNotFound, "no actor 2"));
  EXPECT_TRUE(Fails(result.outcomes[1], ErrorCode::kAlreadyExists, "actor 1"));
  EXPECT_TRUE(Fails(result.outcomes[2], ErrorCode::kNotFound, "did you mean 'stick'"));
  EXPECT_TRUE(Fails(result.outcomes[3], ErrorCode::kInvalid, "ids start at 1"));
  EXPECT_EQ(Must(result.outcomes[4]).handle, Handle{1});
}

TEST(World, AllOrNothingUndoesEveryKindOfChange) {
  Stage stage(StickCharacter({Raised(1)}));
  const uint64_t before = stage.world().StateHash();
  const BatchResult result = Must(stage.world().Apply({.commands = {{kOne, Play{"raise"}},
                                                                    {kTwo, Spawn{"stick"}},
                                                                    {kOne, Despawn{}},
                                                                    {kOne, Spawn{"stick"}},
                                                                    {kTwo, Play{"fall"}},
                                                                    {kTwo, Despawn{}}},
                                                       .all_or_nothing = true}));
  EXPECT_TRUE(Fails(result.outcomes[0], ErrorCode::kAborted, "command 4"));
  EXPECT_TRUE(Fails(result.outcomes[4], ErrorCode::kNotFound, "'fall'"));
  EXPECT_EQ(stage.world().StateHash(), before);
}

TEST(World, ARetryIsAnsweredAndNotApplied) {
  Stage stage(StickCharacter({Raised(1)}));
  const Batch batch{.commands = {{kOne, Play{"raise"}}}, .id = "a"};
  EXPECT_FALSE(Must(stage.world().Apply(batch)).repeated);
  stage.Run(5);
  const BatchResult again = Must(stage.world().Apply(batch));
  EXPECT_TRUE(again.repeated);
  EXPECT_EQ(again.tick, Tick{1});
  EXPECT_EQ(stage.actor().mixer().playbacks().size(), 1U);
}

TEST(World, OnlyTheLatestBatchIdsAreKept) {
  World world(60, std::make_shared<Library>());
  for (size_t i = 0; i <= BatchLog::kMaxBatches; ++i) {
    Must(world.Apply({.commands = {}, .id = std::to_string(i)}));
  }
  EXPECT_TRUE(Must(world.Apply({.commands = {}, .id = "1"})).repeated);
  EXPECT_FALSE(Must(world.Apply({.commands = {}, .id = "0"})).repeated);
}

TEST(World, AnOversizedBatchIsRefusedWhole) {
  Stage stage(StickCharacter({}));
  const Batch batch{std::vector(Batch::kMaxCommands + 1, Command{kOne, Despawn{}})};
  EXPECT_TRUE(Fails(stage.world().Apply(batch), ErrorCode::kOverLimit, "20000"));
  EXPECT_EQ(stage.world().actor_count(), 1U);
}

TEST(World, AReusedIdHasANewGeneration) {
  Stage stage(StickCharacter({}));
  const uint64_t first = stage.actor().view().generation;
  stage.Do(Despawn{});
  stage.Do(Spawn{"stick"});
  EXPECT_GT(stage.actor().view().generation, first);
}

TEST(World, PlacingChangesOnlyWhatIsGiven) {
  Stage stage(StickCharacter({}));
  stage.Do(Place{{.position = DVec3(100'000.001, 0, 0), .scale = 2}});
  stage.Do(Place{{.rotation = Ry(90) * 3.0F}});
  EXPECT_TRUE(
      Fails(stage.Try(Place{{DVec3(1), QuatXyzw(0, 0, 0, 0)}}), ErrorCode::kInvalid, "zeros"));
  EXPECT_TRUE(Fails(stage.Try(Place{{DVec3(NAN)}}), ErrorCode::kInvalid, "nan"));
  EXPECT_TRUE(Fails(stage.Try(Place{{.scale = 0}}), ErrorCode::kInvalid, "scale"));
  EXPECT_TRUE(Near(stage.actor().view().placement.Point(kAxisZ), {100'002.001, 0, 0}, 1e-6));
}

TEST(World, WhatIsPlayingKeepsItsVersionAndTheNextPlayTakesTheNew) {
  const auto first = StickCharacter({Raised(1)});
  Stage stage(first);
  stage.Do(Play{"raise"});
  stage.world().SetLibrary(LibraryOf(Must(first->WithClip(Raised(2)))));
  EXPECT_EQ(stage.pose().local[kLeg].translation.y, 1);
  stage.Do(command::SwitchTo{"raise"});
  EXPECT_EQ(stage.pose().local[kLeg].translation.y, 2);
}

TEST(World, AnActorKeepsItsAssetIfTheNewOneHasAnotherSkeleton) {
  Stage stage(StickCharacter({Raised(1)}));
  const auto other = Must(Skeleton::Create({"other", {{"lone"}}}));
  stage.world().SetLibrary(LibraryOf(Must(Character::Create("stick", {other}))));
  stage.Do(Play{"raise"});
  EXPECT_EQ(stage.pose().local[kLeg].translation.y, 1);
}

TEST(World, AFrameOutlivesTheWorldAndItsAssets) {
  Frame frame;
  {
    Stage stage(StickCharacter({Raised(3)}));
    stage.Do(Play{"raise"});
    stage.world().Step(frame);
  }
  EXPECT_EQ(Evaluate(frame.recipe(0)).local[kLeg].translation.y, 3);
}

TEST(World, AFrameListsItsActorsById) {
  World world(7, LibraryOf(StickCharacter({})));
  Batch batch;
  for (uint64_t id = 2400; id > 0; id -= 2) batch.commands.push_back({ActorId{id}, Spawn{"stick"}});
  Must(world.Apply(batch));
  Frame frame;
  for (int i = 0; i < 14; ++i) world.Step(frame);
  EXPECT_EQ(frame.time(), 2 * kSecond);
  for (uint64_t id = 1; id <= 2402; ++id) {
    ASSERT_EQ(frame.Find(ActorId{id}),
              id % 2 == 0 && id <= 2400 ? std::optional(id / 2 - 1) : std::nullopt);
  }
}

}  // namespace
}  // namespace posed::test
