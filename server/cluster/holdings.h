#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "server/cluster/membership.h"
#include "server/cluster/roster.h"
#include "server/host/world_registry.h"
#include "server/store/data_dir.h"

namespace posed {

// The worlds that this daemon owns. One is claimed in etcd before it runs or its files are touched,
// and released only once it has stopped. Any thread may use it. The methods that change a world
// block, and take turns on one name.
class Holdings {
 public:
  using Host = WorldRegistry::Host;

  struct Parts {
    Etcd& etcd;
    const Membership& membership;
    const Roster& roster;
    WorldRegistry& worlds;
    AssetStore& assets;
    const DataDir* data;  // May be null.
  };

  // What was done, and the revision that tells other daemons of it.
  template <typename T>
  struct Done {
    T value;
    Revision revision = 0;
  };

  explicit Holdings(Parts parts) : parts_(parts) {}

  Result<Done<Host>> Establish(WorldSeed seed, bool replace);
  Result<Done<Tick>> Delete(const std::string& name);

  // Does whatever a world needs: gives it up, opens it again, or takes it if it has no owner.
  void Settle(const std::string& name);

  // The names for which Settle may have one of the first two to do, or a claim to release.
  std::set<std::string> Unsettled() const;

  // Why a world that it owns could not be opened.
  std::optional<Error> TroubleOf(const std::string& name) const;

 private:
  class Turn;

  struct Holding {
    LeaseId term = LeaseId::kNone;
    Tenure tenure{};
    uint64_t listings = 0;  // Any later listing of the roll began after the claim.
    std::optional<Error> trouble{};
    WallClock::time_point next_try{};
  };

  std::optional<Holding> Find(const std::string& name) const;
  void Keep(const std::string& name, Holding holding);
  bool IsLost(const std::string& name, const Holding& holding) const;
  bool IsShutOut(const std::string& name, const Holding& holding) const;
  Result<std::optional<Holding>> Claim(const std::string& name, Etcd::Transaction with);
  Revision Release(const std::string& name, const Tenure& tenure, bool forget);
  Status ClearGround(const std::string& name, const Tenure& tenure) const;
  Result<Done<Host>> Start(WorldSeed seed, const Holding& holding, bool replace);
  void Open(const std::string& name, Holding holding);

  const Parts parts_;
  mutable std::mutex mutex_;
  std::map<std::string, Holding> holdings_;
  std::set<std::string> busy_;
  std::condition_variable freed_;
};

}  // namespace posed
