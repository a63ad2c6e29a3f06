// Daemons that share worlds and assets.

#include <csignal>
#include <fstream>
#include <future>
#include <random>

#include <grpcpp/create_channel.h>
#include <nlohmann/json.hpp>

#include "client/lib/router.h"
#include "posed/v1/world_service.grpc.pb.h"
#include "tests/cluster/fixture.h"

namespace posed::test {
namespace {

using ::testing::HasSubstr;

std::string VersionAt(const Node& node, const std::string& asset = "dot") {
  const auto found = node.client.GetAsset(Text("name: '$'", asset));
  return found ? found->asset().version() : "none";
}

class WithOrWithoutAFolder : public ClusterTest, public ::testing::WithParamInterface<bool> {
 protected:
  WithOrWithoutAFolder() {
    stored_ = GetParam();
    AddNodes(3);
  }
};
INSTANTIATE_TEST_SUITE_P(Cluster, WithOrWithoutAFolder, ::testing::Bool());

TEST_P(WithOrWithoutAFolder, WorldsAreSpreadAndEveryDaemonKnowsThemAtOnce) {
  std::map<std::string, int> counts;
  for (int i = 0; i < 6; ++i) {
    const Text named("name: 'w$'", i);
    const v1::World made = Must(nodes_[0].client.CreateWorld(named)).world();
    ++counts[made.owner()];
    for (const Node& node : nodes_) {
      const v1::World found = Must(node.client.GetWorld(named)).world();
      EXPECT_EQ(std::pair(found.owner(), found.epoch()), std::pair(made.owner(), made.epoch()));
      EXPECT_TRUE(Fails(node.client.CreateWorld(named), Code::kAlreadyExists));
    }
  }
  for (const Node& node : nodes_) EXPECT_EQ(counts[node.address], 2);

  const auto listed = nlohmann::json::parse(
      Posectl({"--server", nodes_[2].address, "world", "list", "--json"}).out)["worlds"];
  ASSERT_EQ(listed.size(), 6);
  for (const auto& world : listed) EXPECT_EQ(counts[world["owner"]], 2);
  EXPECT_EQ(Must(nodes_[1].client.ListWorlds(Text("page { size: 4 }"))).worlds_size(), 6);
  const auto daemons = nlohmann::json::parse(
      Posectl({"--server", nodes_[2].address, "daemon", "list", "--json"}).out)["daemons"];
  ASSERT_EQ(daemons.size(), 3);
  for (const auto& daemon : daemons) EXPECT_EQ(daemon["world_count"], counts[daemon["address"]]);

  Must(Other(OwnerOf("w0", nodes_[0])).client.DeleteWorld(Text("name: 'w0'")));
  for (const Node& node : nodes_) {
    EXPECT_TRUE(Fails(node.client.GetWorld(Text("name: 'w0'")), Code::kNotFound));
  }
  EXPECT_FALSE(std::filesystem::exists(data_.path() / "worlds/w0"));
}

TEST_P(WithOrWithoutAFolder, AChangeToAnAssetIsEverywhereOnceItIsAcknowledged) {
  CreateDot(nodes_[0].client);
  const std::string first = VersionAt(nodes_[0]);
  for (const Node& node : nodes_) EXPECT_EQ(VersionAt(node), first);
  const std::string second =
      Must(nodes_[1].client.CreateClip(Text("asset: 'dot' clip: 'more'"))).asset().version();
  for (const Node& node : nodes_) EXPECT_EQ(VersionAt(node), second);
  EXPECT_EQ(VersionAt(AddNode()), second);
  Must(nodes_[2].client.DeleteAsset(Text("name: 'dot'")));
  for (const Node& node : nodes_) EXPECT_EQ(VersionAt(node), "none");
  EXPECT_EQ(etcd_.Control({"get", "--prefix", "--keys-only", "/posed/1/posed/parcels/"}), "");
  EXPECT_TRUE(!stored_ || std::filesystem::is_empty(data_.path() / "assets"));
  CreateDot(nodes_[1].client);
  for (const Node& node : nodes_) EXPECT_EQ(VersionAt(node), first);
}

TEST_P(WithOrWithoutAFolder, EditsThatRaceAreEachKeptOrRefused) {
  CreateDot(nodes_[0].client);
  const auto edit = [&](size_t node) {
    int kept = 0;
    for (int i = 0; i < 8; ++i) {
      const auto made = nodes_[node].client.CreateClip(Text("asset: 'dot' clip: 'c$_$'", node, i));
      Require(made || made.error().code == Code::kAborted, "{}", made ? "" : made.error().message);
      kept += made ? 1 : 0;
    }
    return kept;
  };
  auto one = std::async(std::launch::async, edit, 1);
  auto two = std::async(std::launch::async, edit, 2);
  const int kept = edit(0) + one.get() + two.get();
  EXPECT_GE(kept, 8);
  for (const Node& node : nodes_) {
    EXPECT_EQ(Must(node.client.GetAsset(Text("name: 'dot'"))).clips_size(), 1 + kept);
  }
}

using Namespace = ClusterTest;

TEST_F(Namespace, AnAssetLargerThanAValueGoesThroughEtcdInPieces) {
  stored_ = false;
  AddNodes(2);
  CreateDot(nodes_[0].client);
  v1::PutClipRequest request = Text("asset: 'dot' clip: 'long' frame_rate: 30");
  auto& track = *request.add_tracks() = Text("joint: 'dot' channel: CHANNEL_TRANSLATION");
  std::minstd_rand random(1);  // NOLINT
  for (int key = 0; key < 150'000; ++key) {
    track.add_times(key / 30.0);
    for (int axis = 0; axis < 3; ++axis)
      track.add_values(std::generate_canonical<float, 24>(random) / 1000);
  }
  const std::string version = Must(nodes_[0].client.PutClip(request)).asset().version();
  EXPECT_EQ(VersionAt(nodes_[1]), version);
  EXPECT_THAT(etcd_.Control({"get", "--prefix", "--keys-only", "/posed/1/posed/parcels/"}),
              HasSubstr("/0001048576"));
}

TEST_F(Namespace, ACallAtAnotherDaemonNamesTheOwnerAndTheLibraryGoesThere) {
  AddNodes(2);
  CreateDot(nodes_[0].client);
  Must(nodes_[0].client.CreateWorld(Text("name: 'w' stepped: true")));
  const Node& owner = OwnerOf("w", nodes_[0]);
  const std::string other = Other(owner).address;

  grpc::ClientContext context;
  v1::StepResponse response;
  const grpc::Status status =
      v1::WorldService::Stub(grpc::CreateChannel(other, grpc::InsecureChannelCredentials()))
          .Step(&context, Text("world: 'w'"), &response);
  EXPECT_EQ(status.error_code(), grpc::UNAVAILABLE);
  EXPECT_THAT(status.error_message(), HasSubstr(owner.address));
  const v1::Route route = client::RouteOf(context).value();
  EXPECT_TRUE(route.redirected());
  EXPECT_EQ(route.owner(), owner.address);
  EXPECT_EQ(route.lease_seconds(), kLease.count());

  // Each by a client that has learnt nothing yet.
  const auto stranger = [&] { return client::Client(other); };
  EXPECT_EQ(Must(stranger().Apply("w", SpawnDot(1))).batch_id(), "");
  EXPECT_FALSE(Must(stranger().Step(Text("world: 'w'"))).has_batch());
  EXPECT_EQ(Must(stranger().OpenStepper("w", {.give_up_after = {}}).Step())->tick(), 2);
  EXPECT_EQ(Must(stranger().GetPose(Text("world: 'w' actor: 1"))).tick(), 2);
  client::Watcher watcher = stranger().Watch(Text("world: 'w'"));
  EXPECT_EQ(NextFrame(watcher).epoch(), route.epoch());
  client::Subscription subscription =
      SubscribeToAll(stranger(), "encoding: ENCODING_RECIPE", {.reconnect = false});
  EXPECT_EQ(subscription.status().subscribed.epoch(), route.epoch());
  EXPECT_FALSE(subscription.status().subscribed.relayed());

  const ScratchFolder files;
  EXPECT_EQ(Must(stranger().SaveRecording("w", files.path() / "w.rec")), 2);
  const auto restored = Must(
      stranger().RestoreWorld(Text("name: 'w' replace: true tick: 1"), files.path() / "w.rec"));
  EXPECT_EQ(restored.world().owner(), owner.address);
  EXPECT_EQ(restored.world().tick(), 1);
  EXPECT_TRUE(Fails(stranger().RestoreWorld(Text("name: 'w'"), files.path() / "w.rec"),
                    Code::kAlreadyExists));
  Must(stranger().RestoreWorld(Text("name: 'review' replay: true paused: true"),
                               files.path() / "w.rec"));
  EXPECT_EQ(Must(owner.client.ControlReplay(Text("world: 'review' seek: 2"))).world().tick(), 2);
  EXPECT_EQ(Must(client::Client("127.0.0.1:1, " + other).ListWorlds()).worlds_size(), 2);
}

TEST_F(Namespace, ANewWorldAvoidsTheDaemonWithTheCrowdAndThoseThatAreFullOrDead) {
  AddNode({"--max-worlds", "9"});
  CreateDot(nodes_[0].client);
  Must(nodes_[0].client.CreateWorld(Text("name: 'crowd' stepped: true")));
  client::Batch batch;
  for (int actor = 1; actor <= 1000; ++actor) batch.Spawn(actor, "dot");
  Must(nodes_[0].client.Apply("crowd", batch));
  const Node& small = AddNode({"--max-worlds", "3"});
  Await([&] {
    const auto daemons = Must(small.client.ListDaemons()).daemons();
    return std::ranges::count(daemons, 1000, &v1::Daemon::actor_count) == 1;
  });
  Kill(AddNode());
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(Must(small.client.CreateWorld(Text("name: 'w$'", i))).world().owner(),
              i < 3 ? small.address : nodes_[0].address);
  }
}

TEST_F(Namespace, OneOfManyThatCreateAWorldAtOnceSucceeds) {
  AddNodes(3);
  for (int round = 0; round < 5; ++round) {
    std::vector<std::future<bool>> tries;
    for (const Node& node : nodes_) {
      tries.push_back(std::async(std::launch::async, [&] {
        const auto made = node.client.CreateWorld(Text("name: 'w$'", round));
        return made || !Fails(made, Code::kAlreadyExists);
      }));
    }
    EXPECT_EQ(std::ranges::count_if(tries, [](auto& made) { return made.get(); }), 1);
  }
}

TEST_F(Namespace, AFolderGoesFromOneDaemonToAClusterThroughALostEtcdAndBack) {
  {
    const Daemon alone({"--data-dir", data_.path()});
    const client::Client client(alone.address());
    CreateDot(client);
    Must(client.CreateWorld(Text("name: 'w' stepped: true")));
    Must(client.Apply("w", SpawnDot(1)));
    EXPECT_THAT(Process("posed", Flags({"--listen", "127.0.0.1:0"})).Wait().err,
                HasSubstr("another daemon is using"));
  }
  AddNodes(2);
  const auto spawn_once_there = [&](uint64_t actor) {
    Await([&] { return nodes_[1].client.GetWorld(Text("name: 'w'")).has_value(); });
    Must(AsResult(Must(nodes_[1].client.Apply("w", SpawnDot(actor))).results(0)));
  };
  spawn_once_there(2);
  etcd_.Kill();
  etcd_.Wipe();
  etcd_.Start();
  Await(
      [&] { return etcd_.Control({"get", "--keys-only", "/posed/1/posed/live/owners/w"}) != ""; });
  spawn_once_there(3);
  Must(nodes_[0].client.CreateClip(Text("asset: 'dot' clip: 'more'")));
  EXPECT_THAT(Process("posed", {"--listen", "127.0.0.1:0", "--data-dir", data_.path()}).Wait().err,
              HasSubstr("another daemon is using"));
  for (Node& node : nodes_) {
    node.process.Signal(SIGTERM);
    node.process.Wait();
  }

  const Daemon alone({"--data-dir", data_.path()});
  const client::Client client(alone.address());
  EXPECT_EQ(Must(client.ListActors(Text("world: 'w'"))).actors_size(), 3);
  EXPECT_EQ(Must(client.GetAsset(Text("name: 'dot'"))).clips_size(), 2);
}

TEST_F(Namespace, WorldsThatABackupOfEtcdLacksAreNeverSaidToBeGone) {
  const Node& node = AddNode();
  CreateDot(node.client);
  const ScratchFolder backup;
  etcd_.Kill();
  etcd_.Copy(backup.path());
  etcd_.Start();
  Must(node.client.CreateWorld(Text("name: 'w' stepped: true")));
  Must(node.client.Apply("w", SpawnDot(1)));
  etcd_.Kill();
  etcd_.Restore(backup.path());
  etcd_.Start();
  Await([&] {
    const auto actors = node.client.ListActors(Text("world: 'w'"));
    return Must(actors).actors_size() == 1 &&
           node.process.err().find("'w' is here") != std::string::npos;
  });
  Must(node.client.Apply("w", SpawnDot(2)));
}

TEST_F(Namespace, AWorldWhoseFenceIsRemovedIsOpenedAgain) {
  const Node& node = AddNode();
  CreateDot(node.client);
  const uint64_t epoch = Must(node.client.CreateWorld(Text("name: 'w'"))).world().epoch();
  std::filesystem::remove_all(data_.path() / "fences");
  Must(AsResult(Must(node.client.Apply("w", SpawnDot(1))).results(0)));
  EXPECT_GT(Must(node.client.GetWorld(Text("name: 'w'"))).world().epoch(), epoch);
}

TEST_F(Namespace, ChangesGoOnWhileADaemonIsFrozen) {
  AddNodes(2);
  Must(nodes_[0].client.CreateWorld(Text("name: 'w'")));
  Node& owner = OwnerOf("w", nodes_[0]);
  const Node& other = Other(owner);
  owner.process.Signal(SIGSTOP);
  Must(other.client.DeleteWorld(Text("name: 'w'")));
  EXPECT_EQ(Must(other.client.CreateWorld(Text("name: 'w'"))).world().owner(), other.address);
}

TEST_F(Namespace, AnAssetFromAFlagIsStillReplacedAfterEtcdIsLost) {
  const ScratchFolder assets;
  const auto version_from = [&](const char* offset) {
    assets.Write("stick.bvh", fmt::format("HIERARCHY ROOT a {{ OFFSET 0 {} 0 CHANNELS 1 Xposition "
                                          "End Site {{ OFFSET 0 1 0 }} }}\nMOTION\nFrames: 1\n"
                                          "Frame Time: 0.1\n0\n",
                                          offset));
    Node& node = AddNode({"--assets", assets.path()});
    std::string version = VersionAt(node, "stick");
    Kill(node);
    etcd_.Kill();
    etcd_.Wipe();
    etcd_.Start();
    return version;
  };
  const std::string first = version_from("1");
  EXPECT_NE(version_from("2"), first);
}

TEST_F(Namespace, ADaemonWithNoRoomSendsARestoreOn) {
  const Node& roomy = AddNode();
  const Node& full = AddNode({"--max-worlds", "0"});
  const ScratchFolder files;
  Must(full.client.CreateWorld(Text("name: 'w'")));
  Must(full.client.SaveSnapshot("w", files.path() / "w"));
  EXPECT_EQ(
      Must(full.client.RestoreWorld(Text("name: 'copy'"), files.path() / "w")).world().owner(),
      roomy.address);
}

TEST_F(Namespace, AWorldThatIsCopiedIntoTheFolderIsNotWrittenOver) {
  const Node& node = AddNode();
  Must(node.client.CreateWorld(Text("name: 'w' stepped: true")));
  Must(node.client.Step(Text("world: 'w' ticks: 7")));
  std::filesystem::copy(data_.path() / "worlds/w", data_.path() / "worlds/copy");
  EXPECT_TRUE(Fails(node.client.CreateWorld(Text("name: 'copy'")), Code::kAlreadyExists));
  Await([&] { return node.client.GetWorld(Text("name: 'copy'")).has_value(); });
  EXPECT_EQ(Must(node.client.GetWorld(Text("name: 'copy'"))).world().tick(), 7);
}

TEST_F(Namespace, ADamagedWorldSaysSoKeepsItsFilesAndCanBeDeleted) {
  Node& first = AddNode();
  for (const char* name : {"bad", "good"}) Must(first.client.CreateWorld(Text("name: '$'", name)));
  Must(first.client.CreateWorld(Text("name: 'brief' ephemeral: true")));
  first.process.Signal(SIGTERM);
  first.process.Wait();
  const std::filesystem::path file = data_.path() / "worlds/bad/00000001.rec";
  std::fstream(file, std::ios::in | std::ios::out).seekp(40).put('\xFF').put('\xFF');
  const std::string damaged = ReadFile(file);

  const Node& second = AddNode();
  Await([&] { return second.client.GetWorld(Text("name: 'good'")).has_value(); });
  EXPECT_TRUE(Fails(second.client.GetWorld(Text("name: 'bad'")), Code::kDataLoss, "00000001.rec"));
  EXPECT_TRUE(Fails(second.client.GetWorld(Text("name: 'brief'")), Code::kNotFound));
  EXPECT_EQ(ReadFile(file), damaged);
  Must(second.client.DeleteWorld(Text("name: 'bad'")));
  EXPECT_EQ(Must(second.client.ListWorlds()).worlds_size(), 1);
}

TEST_F(Namespace, EveryDaemonMayAskForTheDemoAndOneRunsIt) {
  for (int i = 0; i < 2; ++i) AddNode({"--demo"});
  const Node& plain = AddNode();
  EXPECT_EQ(&OwnerOf("demo", plain), &nodes_[0]);
  EXPECT_EQ(VersionAt(plain, "mannequin"), VersionAt(nodes_[1], "mannequin"));
  const Exit load =
      Posectl({"--server", plain.address, "load", "--scenario", "shooter", "--actors", "10",
               "--subscribers", "2", "--seconds", "1", "--encoding", "recipe", "--json"});
  ASSERT_EQ(load.code, 0) << load.err;
  EXPECT_GT(nlohmann::json::parse(load.out)["poses"], 0);
}

TEST_F(Namespace, ADaemonThatDoesNotFitIsRefusedAndToldWhy) {
  const Node& member = AddNode();
  const auto refusal = [&](std::vector<std::string> flags) {
    flags.insert(flags.end(), {"--etcd", etcd_.address(), "--listen", "127.0.0.1:0"});
    const Exit exit = Process("posed", flags).Wait();
    return exit.code != 0 ? exit.err : "it ran";
  };
  const ScratchFolder other;
  EXPECT_THAT(refusal({}), HasSubstr(member.address + " has a data folder"));
  EXPECT_THAT(refusal({"--data-dir", other.path()}), HasSubstr("another data folder"));
  EXPECT_THAT(refusal({"--data-dir", data_.path(), "--cluster", "b"}),
              HasSubstr("another cluster's"));
  EXPECT_THAT(refusal({"--advertise", "0.0.0.0:7470"}), HasSubstr("nothing can be reached"));
  EXPECT_THAT(refusal({"--lease-seconds", "1"}), HasSubstr("--lease-seconds"));
  EXPECT_EQ(Must(member.client.ListDaemons()).daemons_size(), 1);
}

TEST_F(Namespace, TwoDaemonsWithOneAddressAreWarnedButNotOneThatFollowsItsOwnCrash) {
  const Node& first = AddNode();
  Node& crashed = AddNode();
  Kill(crashed);
  const Node& heir = AddNode({"--advertise", crashed.address});
  const Node& twin = AddNode({"--advertise", first.address});
  const std::string warning = "another daemon is known as " + first.address;
  for (const Node* node : {&first, &twin}) {
    Await([&] { return node->process.err().find(warning) != std::string::npos; });
  }
  EXPECT_THAT(heir.process.err(), ::testing::Not(HasSubstr("another daemon is known as")));
}

TEST_F(Namespace, ADaemonWaitsForEtcdAndKeepsAHangUpUntilItIsReady) {
  etcd_.Kill();
  Process daemon("posed", Flags({"--listen", "127.0.0.1:0"}));
  Await([&] { return daemon.err().find("kernels") != std::string::npos; });
  daemon.Signal(SIGHUP);
  etcd_.Start();
  daemon.AwaitAddress();
  Await([&] { return daemon.err().find("are reloaded") != std::string::npos; });
}

TEST_F(Namespace, ADaemonPassesOverAnEtcdEndpointThatIsDown) {
  etcd_address_ = "127.0.0.1:1," + etcd_.address();
  Must(AddNode().client.CreateWorld(Text("name: 'w'")));
}

}  // namespace
}  // namespace posed::test
