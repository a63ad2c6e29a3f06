// A daemon that streams another's world.

#include "tests/cluster/fixture.h"

namespace posed::test {
namespace {

class Relayed : public ClusterTest {
 protected:
  Relayed() { CreateDot(owner_.client); }

  std::string FrameAt(const Node& node) const {
    client::Watcher watcher = node.client.Watch(Text("world: 'w'"));
    const uint64_t tick = Must(owner_.client.GetWorld(Text("name: 'w'"))).world().tick();
    client::WatchFrame frame = NextFrame(watcher);
    while (frame.tick() < tick) frame = NextFrame(watcher);
    std::string poses;
    for (const v1::ActorFrame& actor : frame.actors()) {
      poses += actor.actor().SerializeAsString() + actor.pose().SerializeAsString();
    }
    return poses;
  }

  Node& owner_ = AddNode({"--checkpoint-seconds", "0.1"});
  Node& relay_ = AddNode({"--relay", "--max-worlds", "0"});
};

TEST_F(Relayed, ItsFramesAndEventsAreTheOwnersThroughEditsAndCheckpoints) {
  for (const bool ephemeral : {false, true}) {
    Must(relay_.client.CreateWorld(Text("name: 'w' stepped: true ephemeral: $", ephemeral)));
    Must(owner_.client.Apply("w", SpawnDot(1)));
    Must(owner_.client.Step(Text("world: 'w' ticks: 20")));
    Ledger ledger;
    Onlooker there(owner_.client, "w", ledger);
    Onlooker here(relay_.client, "w", ledger);
    EXPECT_TRUE(here.subscribed().relayed());
    EXPECT_EQ(here.subscribed().world_id(), there.subscribed().world_id());
    uint64_t tick = 0;
    for (uint64_t actor = 2; actor < 12; ++actor) {
      Must(owner_.client.CreateClip(Text("asset: 'dot' clip: 'c$_$'", ephemeral, actor)));
      Must(owner_.client.Apply("w", SpawnDot(actor)));
      tick = Must(owner_.client.Step(Text("world: 'w' ticks: 5"))).tick();
    }
    for (Onlooker* each : {&there, &here})
      Await([&] { return each->Read(), each->tick() == tick; });
    EXPECT_GT(ledger.size(), 50);
    EXPECT_EQ(FrameAt(relay_), FrameAt(owner_));
    EXPECT_EQ(here.reopenings(), 0);

    client::Subscription last = SubscribeToAll(relay_.client);
    Must(relay_.client.DeleteWorld(Text("name: 'w'")));
    EXPECT_TRUE(Fails(last.Next(kPatience), Code::kNotFound, "deleted"));
  }
}

TEST_F(Relayed, ItsSubscribersStayAndMissNoEventWhenTheOwnerDies) {
  Must(owner_.client.CreateWorld(Text("name: 'w'")));
  for (uint64_t actor = 1; actor <= 5; ++actor) Must(owner_.client.Apply("w", SpawnDot(actor)));
  const Node& heir = AddNode();
  Ledger ledger;
  Onlooker here(relay_.client, "w", ledger);
  const uint64_t epoch = here.subscribed().epoch();
  Await([&] { return here.Read(), ledger.size() > 20; });
  Kill(owner_);
  // It comes back only once the world has gone on without it.
  uint64_t reached = 0;
  Await([&] {
    const auto world = heir.client.GetWorld(Text("name: 'w'"));
    reached = world ? world->world().tick() : 0;
    return reached > here.tick() + 30;
  });
  Await([&] { return here.Read(), here.tick() > reached; });
  EXPECT_TRUE(here.subscribed().relayed());
  EXPECT_GT(here.subscribed().epoch(), epoch);
}

TEST_F(Relayed, ItServesPacksAndGlancesAndStopsWhenNobodyWatches) {
  Must(owner_.client.CreateWorld(Text("name: 'w' ephemeral: true")));
  Must(owner_.client.Apply("w", SpawnDot(1)));
  {
    client::Subscription recipes = SubscribeToAll(relay_.client, "encoding: ENCODING_RECIPE");
    client::ActorPose pose;
    Await([&] { return NextFrame(recipes), recipes.Find(1).value().ReadPose(pose).has_value(); });
    const Exit glance = Posectl({"--server", relay_.address, "actor", "list", "w"});
    EXPECT_EQ(glance.code, 0) << glance.err;
  }
  Await([&] { return relay_.process.err().find("nobody is watching") != std::string::npos; });
  Must(owner_.client.Apply("w", SpawnDot(2)));
  EXPECT_EQ(SubscribeToAll(relay_.client).Actors().size(), 2);
}

TEST_F(Relayed, AReplayIsWatchedAtItsOwner) {
  const ScratchFolder files;
  Must(owner_.client.CreateWorld(Text("name: 'past' stepped: true")));
  Must(owner_.client.SaveSnapshot("past", files.path() / "past"));
  Must(owner_.client.RestoreWorld(Text("name: 'w' replay: true"), files.path() / "past"));
  EXPECT_FALSE(SubscribeToAll(relay_.client).status().subscribed.relayed());
}

}  // namespace
}  // namespace posed::test
