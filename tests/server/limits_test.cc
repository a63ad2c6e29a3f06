// The limits that an operator sets on worlds, actors and assets.

#include "engine/demo/mannequin.h"
#include "engine/record/recorder.h"
#include "engine/record/recording_writer.h"
#include "server/host/counters.h"
#include "server/host/world_registry.h"
#include "server/store/asset_store.h"
#include "tests/server/samples.h"

namespace posed::test {
namespace {

constexpr ErrorCode kOver = ErrorCode::kOverLimit;

uint64_t Refusals(Counters::Limit limit) { return counters.refusals[static_cast<size_t>(limit)]; }

Batch Despawning(uint64_t id, Batch batch = {}) {
  batch.commands.insert(batch.commands.begin(), {ActorId{id}, command::Despawn{}});
  return batch;
}

Batch ForTick(uint64_t tick, Batch batch) {
  batch.tick = Tick{tick};
  return batch;
}

WorldSeed SeedWith(const std::string& name, const Batch& batch, bool continues = false) {
  WorldSeed seed = Must(NewWorld({.name = name, .stepped = true}));
  seed.simulation.SetLibrary(DotLibrary());
  Must(seed.simulation.Apply(batch));
  seed.continues = continues;
  return seed;
}

class Quotas : public ::testing::Test {
 protected:
  using Host = WorldRegistry::Host;

  Quotas() { worlds_.SetLibrary(DotLibrary()); }

  Result<Host> Create(const std::string& name) {
    return worlds_.Create({.name = name, .stepped = true});
  }
  Result<Host> Replace(WorldSeed seed) {
    return Ask<Host>([&](auto done) { worlds_.Establish(std::move(seed), true, done); }).get();
  }
  void Delete(const std::string& name) {
    Must(Ask<Tick>([&](auto done) { worlds_.Delete(name, done); }).get());
  }
  static Result<BatchResult> Apply(const Host& host, const Batch& batch) {
    return Ask<BatchResult>([&](auto done) { host->Submit(batch, done); }).get();
  }
  static void Step(const Host& host, uint32_t ticks) {
    Must(Ask<Steps>([&](auto done) { host->Step({ticks}, done); }).get());
  }

  ThreadPool pool_{2};
  WorldRegistry worlds_{{pool_, pool_}, nullptr, {.worlds = 2, .actors = 5, .world_actors = 3}};
  Host a_ = Must(Create("a"));
};

TEST_F(Quotas, AWorldPastTheLimitIsRefusedUntilOneGoes) {
  const uint64_t before = Refusals(Counters::Limit::kWorlds);
  Must(Create("b"));
  EXPECT_TRUE(Fails(Create("c"), kOver, "at most 2 worlds", "--max-worlds"));
  EXPECT_EQ(Refusals(Counters::Limit::kWorlds), before + 1);
  EXPECT_TRUE(Replace(SeedWith("b", {})));
  Delete("b");
  EXPECT_TRUE(Create("c"));
}

TEST_F(Quotas, ABatchPastTheLimitIsRefusedWholeAndCanBeTriedAgain) {
  const uint64_t before = Refusals(Counters::Limit::kActors);
  Must(Apply(a_, SpawnDots(1, 2)));
  Batch two = SpawnDots(3, 2);
  two.id = "two";
  EXPECT_TRUE(Fails(Apply(a_, two), kOver, "--max-world-actors is 3"));
  EXPECT_EQ(a_->status().actors, 2);
  EXPECT_EQ(Refusals(Counters::Limit::kActors), before + 1);
  Must(Apply(a_, Despawning(1)));
  EXPECT_FALSE(Must(Apply(a_, two)).repeated);
  EXPECT_EQ(a_->status().actors, 3);
}

TEST_F(Quotas, AFullWorldTakesRetriesSwapsAndRespawns) {
  Batch first = SpawnDots(1, 3);
  first.id = "first";
  Must(Apply(a_, first));
  Must(Apply(a_, Despawning(1, SpawnDots(4))));
  EXPECT_TRUE(Must(Apply(a_, first)).repeated);
  Must(Apply(a_, Despawning(2, SpawnDots(2))));
  Must(Apply(a_, ForTick(9, Despawning(3, SpawnDots(3)))));
  EXPECT_TRUE(Fails(Must(Apply(a_, SpawnDots(2))).outcomes[0], ErrorCode::kAlreadyExists));
  EXPECT_TRUE(Fails(Apply(a_, Despawning(77, SpawnDots(5))), kOver));
  EXPECT_EQ(a_->status().actors, 3);
}

TEST_F(Quotas, WorldsShareTheDaemonsLimitAndGiveBackWhatTheyDoNotUse) {
  const Host b = Must(Create("b"));
  Must(Apply(b, {{{ActorId{1}, command::Spawn{"no such asset"}}}}));
  Must(Apply(a_, SpawnDots(1, 3)));
  Must(Apply(b, SpawnDots(2, 2)));
  EXPECT_TRUE(Fails(Apply(b, SpawnDots(4)), kOver, "--max-actors is 5"));
  Delete("a");
  EXPECT_TRUE(Apply(b, SpawnDots(4)));
}

TEST_F(Quotas, APendingSpawnHoldsItsPlaceUntilItsTick) {
  Must(Apply(a_, ForTick(3, SpawnDots(1, 2))));
  Must(Apply(a_, ForTick(4, {{{ActorId{3}, command::Spawn{"no such asset"}}}})));
  Must(Apply(a_, ForTick(6, Despawning(1))));
  Step(a_, 3);
  EXPECT_TRUE(Fails(Apply(a_, SpawnDots(4)), kOver));
  Step(a_, 1);
  EXPECT_TRUE(Apply(a_, SpawnDots(4)));
  EXPECT_TRUE(Fails(Apply(a_, SpawnDots(5)), kOver));
  Step(a_, 2);
  EXPECT_TRUE(Apply(a_, SpawnDots(5)));
}

TEST_F(Quotas, ARestoredWorldMustFitOnceTheOneThatItReplacesHasGone) {
  EXPECT_TRUE(Fails(worlds_.Add(SeedWith("b", ForTick(9, SpawnDots(1, 4)))), kOver));
  Must(Apply(a_, SpawnDots(1, 3)));
  const Host b = Must(worlds_.Add(SeedWith("b", SpawnDots(1, 2))));
  EXPECT_TRUE(Fails(Replace(SeedWith("b", SpawnDots(1, 3))), kOver, "--max-actors"));
  EXPECT_EQ(Must(worlds_.Find("b")), b);
  const Host next = Must(Replace(SeedWith("b", SpawnDots(1, 1))));
  EXPECT_TRUE(Apply(next, SpawnDots(2)));
  EXPECT_TRUE(Fails(Apply(next, SpawnDots(3)), kOver));
}

TEST_F(Quotas, AStoredWorldComesBackPastEveryLimitAndCanOnlyShrink) {
  Must(Create("b"));
  const Host big = Must(worlds_.Add(SeedWith("big", SpawnDots(1, 9), true)));
  EXPECT_TRUE(Apply(big, Despawning(1, SpawnDots(10))));
  EXPECT_TRUE(Apply(big, Despawning(2)));
  EXPECT_TRUE(Fails(Apply(big, SpawnDots(2)), kOver));
  EXPECT_TRUE(Fails(Apply(a_, SpawnDots(1)), kOver, "--max-actors is 5"));
  EXPECT_TRUE(Fails(Create("d"), kOver));
}

class AssetRoom : public ::testing::Test {
 protected:
  static constexpr int kKeys = 5000;
  static constexpr size_t kSourceBytes = kKeys * (sizeof(double) + 3 * sizeof(float));

  std::shared_ptr<const Character> WithLongClip(const Character& character, const char* name,
                                                float height) const {
    Track track = MakeTrack(TargetOf(dot_->skeleton(), 0), Channel::kTranslation);
    for (int key = 0; key < kKeys; ++key) AppendKey(track, key / 1000.0, height * kAxisY);
    return Must(character.WithClip({.name = name, .duration = 5, .tracks = {track}}));
  }

  std::shared_ptr<const Character> dot_ = MakeDot("dot");
  AssetStore store_{[](const auto& /*library*/) {}};
};

TEST_F(AssetRoom, SharedClipsCountOnceAndOldOnesWhileTheyAreUsed) {
  auto old = WithLongClip(*dot_, "a", 1);
  Must(store_.Put(old));
  const size_t one = store_.bytes();
  EXPECT_GT(one, kSourceBytes);
  EXPECT_LT(one, kSourceBytes * 5 / 4);
  store_.LimitBytes(kSourceBytes * 5 / 2);
  Must(store_.Put(WithLongClip(*old, "a", 2)));

  const uint64_t before = Refusals(Counters::Limit::kAssetMemory);
  const auto current = Must(store_.Find("dot"));
  const auto next = WithLongClip(*current, "b", 3);
  EXPECT_TRUE(Fails(store_.Put(next), kOver, "'dot'", "--max-asset-mib"));
  EXPECT_EQ(Must(store_.Find("dot")), current);
  EXPECT_EQ(Refusals(Counters::Limit::kAssetMemory), before + 1);
  old.reset();
  EXPECT_EQ(store_.bytes(), one);
  EXPECT_TRUE(store_.Put(next));
}

TEST_F(AssetRoom, PastALoweredLimitAssetsCanStillShrinkAndGo) {
  Must(store_.Put(WithLongClip(*Must(Character::Create("man", MakeMannequin())), "spare", 1)));
  EXPECT_GT(store_.bytes(), Must(store_.Find("man"))->baked_bytes() + kSourceBytes);
  store_.LimitBytes(1);
  Must(store_.Put(Must(Must(store_.Find("man"))->WithoutClip("spare"))));
  Must(store_.Remove("man"));
  EXPECT_EQ(store_.bytes(), 0);
}

TEST_F(AssetRoom, MeshesCount) {
  store_.LimitBytes(kSourceBytes);
  const DrawnMesh mesh{.name = "big", .positions = std::vector<float>(kSourceBytes / 4)};
  EXPECT_TRUE(Fails(store_.Put(dot_, std::make_shared<Appearance>(Appearance{{mesh}})), kOver));
  EXPECT_TRUE(store_.Put(dot_));
}

TEST_F(AssetRoom, ARecordingsAssetsMustFitUnlessTheyAreAtHandOrItsWorldIsRecovered) {
  const auto character = WithLongClip(*dot_, "a", 1);
  World world(60, std::make_shared<Library>(Library{{"dot", character}}));
  Must(world.Apply(SpawnDots(1)));
  const auto recording = Must(record::Recording::Open(Must(record::WriteSnapshot(
      {.world_id = 1, .name = "w", .tick_rate = 60}, record::TakeCheckpoint(world)))));
  store_.LimitBytes(kSourceBytes / 2);
  EXPECT_TRUE(Fails(RestoredWorld(recording, {"w"}, store_.AtHand()), kOver, "the recording"));
  EXPECT_EQ(store_.bytes(), 0);
  {
    const WorldSeed seed = Must(RecoveredWorld(recording, "w", store_.AtHand()));
    EXPECT_GT(store_.bytes(), kSourceBytes);
  }
  store_.LimitBytes(SIZE_MAX);
  Must(store_.Put(character));
  store_.LimitBytes(1);
  EXPECT_TRUE(RestoredWorld(recording, {"w"}, store_.AtHand()));
}

}  // namespace
}  // namespace posed::test
