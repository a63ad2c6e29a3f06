#include "tests/cluster/fixture.h"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace posed::test {

// etcd cannot say which port it took, so each test process has a loopback address of its own.
EtcdServer::EtcdServer() {
  const auto id = static_cast<uint32_t>(getpid());
  address_ = fmt::format("127.{}.{}.{}:23790", 128 + (id >> 16 & 63), id >> 8 & 255, id & 255);
  Start();
}

void EtcdServer::Start() {
  const std::string url = "http://" + address_;
  const std::string peer = url.substr(0, url.size() - 1) + "1";
  process_.emplace("/usr/bin/env", std::vector<std::string>{
                                       "etcd", "--data-dir", folder_.path() / "etcd",
                                       "--listen-client-urls", url, "--advertise-client-urls", url,
                                       "--listen-peer-urls", peer, "--initial-advertise-peer-urls",
                                       peer, "--initial-cluster", "default=" + peer});
  Await([&] {
    Require(process_->Running(), "etcd did not start: {}", process_->err());
    return process_->err().find("ready to serve client requests") != std::string::npos;
  });
}

void EtcdServer::Kill() { process_.reset(); }
void EtcdServer::Wipe() const { std::filesystem::remove_all(folder_.path() / "etcd"); }

void EtcdServer::Copy(const std::filesystem::path& to) const {
  std::filesystem::copy(folder_.path() / "etcd", to, std::filesystem::copy_options::recursive);
}

void EtcdServer::Restore(const std::filesystem::path& from) const {
  Wipe();
  std::filesystem::copy(from, folder_.path() / "etcd", std::filesystem::copy_options::recursive);
}

std::string EtcdServer::Control(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"etcdctl", "--endpoints", address_});
  const Exit exit = Process("/usr/bin/env", arguments).Wait();
  Require(exit.code == 0, "etcdctl: {}", exit.err);
  return exit.out;
}

Node::Node(std::vector<std::string> flags)
    : process("posed", Prepend(std::move(flags), "--listen", port.address())),
      address(process.AwaitAddress()) {}

ClusterTest::~ClusterTest() {
  for (Node& node : nodes_) {
    node.process.Signal(SIGCONT);
    node.process.Signal(SIGTERM);
  }
  for (Node& node : nodes_) {
    try {
      const Exit exit = node.process.Wait(std::chrono::seconds(60));
      EXPECT_EQ(exit.code, node.killed ? 128 + SIGKILL : 0);
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << error.what();
    }
  }
  if (!HasFailure()) return;
  for (Node& node : nodes_) std::cerr << node.address << " logged:\n" << node.process.err();
}

std::vector<std::string> ClusterTest::Flags(std::vector<std::string> more) const {
  more.insert(more.end(),
              {"--etcd", etcd_address_, "--lease-seconds", std::to_string(kLease.count())});
  if (stored_) more.insert(more.end(), {"--data-dir", data_.path()});
  return more;
}

Node& ClusterTest::AddNode(std::vector<std::string> more) {
  return nodes_.emplace_back(Flags(std::move(more)));
}

void ClusterTest::AddNodes(int count) {
  for (int i = 0; i < count; ++i) AddNode();
}

void ClusterTest::Kill(Node& node) {
  node.killed = true;
  node.process.Signal(SIGKILL);
  node.process.Wait();
}

Node& ClusterTest::OwnerOf(const std::string& world, const Node& asked) {
  const std::string owner = Must(asked.client.GetWorld(Text("name: '$'", world))).world().owner();
  const auto found = std::ranges::find(nodes_, owner, &Node::address);
  Require(found != nodes_.end(), "world {} is at {}", world, owner);
  return *found;
}

Node& ClusterTest::Other(const Node& node) {
  return *std::ranges::find_if(
      nodes_, [&](Node& other) { return &other != &node && other.process.Running(); });
}

void ClusterTest::CreateDot(const client::Client& client, const std::string& name) {
  Must(client.CreateAsset(Text("name: '$' skeleton { name: 'dot' joints { name: 'dot' } }", name)));
  Must(client.PutClip(Text(R"(asset: '$' clip: 'beat' frame_rate: 10 loop: LOOP_REPEAT
      events { time: 0.05 payload { text: 'tap' } }
      tracks { joint: 'dot' channel: CHANNEL_TRANSLATION times: [0, 0.1] values: [0, 0, 0, 1, 0, 0] })",
                           name)));
}

client::Batch ClusterTest::SpawnDot(uint64_t actor) {
  client::Batch batch;
  batch.Spawn(actor, "dot");
  batch.Play(actor, "beat");
  return batch;
}

}  // namespace posed::test
