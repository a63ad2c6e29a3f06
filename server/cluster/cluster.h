#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "posed/v1/daemon_service.pb.h"
#include "server/cluster/steward.h"

namespace posed {

// One daemon's place in a cluster. docs/cluster.md tells how the parts keep its promises. Any
// thread may use it.
class Cluster {
 public:
  using Host = WorldRegistry::Host;

  struct Parts {
    const Access& access;
    AssetStore& assets;
    WorldRegistry& worlds;
    const DataDir* data;  // May be null.
    HostThreads threads;
    ThreadPool& loader;
  };

  // Reaches etcd and shares the assets. It is not yet a member.
  static Result<std::unique_ptr<Cluster>> Open(const ClusterOptions& options, Parts parts);
  ~Cluster();

  // `address` is where it listens by now. `on_lease` is told when it gains or loses one.
  Status Join(const std::string& address, unsigned threads, std::function<void(bool)> on_lease);

  // Closes every world, and lets the others have those that are stored.
  void Leave();

  // It fails while the daemon is not a member in good standing, and its roll may be stale.
  Status CheckServing() const;

  // Where a world is. Nothing if there is no such world, and no member if it has none, or while
  // that is not known.
  std::optional<Roll::Owner> OwnerOf(const std::string& world) const;
  std::string AddressOf(LeaseId member) const;  // Empty for none.

  // With the daemons and the lease filled in.
  v1::Route NewRoute() const;

  // These block until every daemon that answers knows of the change.
  Result<Host> Establish(WorldSeed seed, bool replace);
  Result<Tick> Delete(const std::string& name);

  // For whatever blocks on etcd or on another daemon.
  void Run(Task errand) { errands_.Post(std::move(errand)); }
  // The same for another daemon's call, which must not wait behind the errands that wait for it.
  void RunForPeer(Task favour) { favours_.Post(std::move(favour)); }
  void CatchUp(const peer::v1::CatchUpRequest& request, Task done);

  LeaseId self() const { return membership_.term().id; }
  const Roster& roster() const { return roster_; }
  const Holdings& holdings() const { return holdings_; }
  Peers& peers() { return peers_; }
  Relays* relays() { return options_.relay ? &relays_ : nullptr; }

 private:
  Cluster(ClusterOptions options, Parts parts, std::unique_ptr<Etcd> etcd);

  const record::DataFolder* folder() const;
  Status CheckFolder(const std::string& id) const;
  void Tell(Revision revision);

  const ClusterOptions options_;
  const Parts parts_;
  const std::unique_ptr<Etcd> etcd_;
  Beat beat_;
  Membership membership_;
  Roster roster_;
  Peers peers_;
  SharedAssets assets_;
  Holdings holdings_;
  Relays relays_;
  peer::v1::Member record_;
  std::atomic<bool> serving_ = false;
  std::optional<Steward> steward_;
  ThreadPool waits_{2};
  ThreadPool favours_{4};
  ThreadPool errands_{8};
};

}  // namespace posed
