// A real etcd, and daemons that share it, all on loopback.

#pragma once

#include <deque>
#include <optional>

#include "tests/e2e/witnesses.h"

namespace posed::test {

class EtcdServer {
 public:
  EtcdServer();

  const std::string& address() const { return address_; }

  // It comes back on the same port, with its data unless that has been wiped.
  void Start();
  void Kill();
  void Wipe() const;

  // Of its data, while it is down.
  void Copy(const std::filesystem::path& to) const;
  void Restore(const std::filesystem::path& from) const;

  // Runs etcdctl.
  std::string Control(std::vector<std::string> arguments) const;

 private:
  ScratchFolder folder_;
  std::string address_;
  std::optional<Process> process_;
};

struct Node {
  explicit Node(std::vector<std::string> flags);

  const HeldPort port;
  Process process;
  const std::string address;
  const client::Client client{address};
  bool killed = false;
};

class ClusterTest : public ::testing::Test {
 protected:
  static constexpr std::chrono::seconds kLease{3};

  // Those that are still running must stop cleanly.
  ~ClusterTest() override;

  std::vector<std::string> Flags(std::vector<std::string> more = {}) const;
  Node& AddNode(std::vector<std::string> more = {});
  void AddNodes(int count);
  static void Kill(Node& node);

  // Once it has one, as `asked` tells.
  Node& OwnerOf(const std::string& world, const Node& asked);
  Node& Other(const Node& node);

  // The asset "dot": one joint, with a looping clip "beat" of 0.1 s that has a marker.
  static void CreateDot(const client::Client& client, const std::string& name = "dot");
  static client::Batch SpawnDot(uint64_t actor);

  EtcdServer etcd_;
  ScratchFolder data_;
  bool stored_ = true;
  std::string etcd_address_ = etcd_.address();
  std::deque<Node> nodes_;
};

}  // namespace posed::test
