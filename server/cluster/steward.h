#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "server/cluster/holdings.h"
#include "server/cluster/relays.h"
#include "server/cluster/shared_assets.h"

namespace posed {

// Brings a daemon into line with its cluster, on each change and ten times a second. It only
// decides: whatever blocks is done on other threads.
class Steward {
 public:
  struct Parts {
    Etcd& etcd;
    Membership& membership;
    Roster& roster;
    Holdings& holdings;
    Relays& relays;
    SharedAssets& assets;
    WorldRegistry& worlds;
    const record::DataFolder* folder;  // May be null.
    Beat& beat;
  };

  // `on_lease` is told when the lease lapses, and when it is held again.
  Steward(Parts parts, peer::v1::Member record, std::function<void(bool held)> on_lease);
  ~Steward() { stopped_ = true; }

 private:
  void ReviewLease(const Term& term);
  void ReviewRoll(const Term& term);
  void ReviewAddress(const Term& term);
  void ReviewOrphans(const Term& term);
  void ReviewLoad();

  // Unless the last of that name is still to be done.
  void Assign(const std::string& name, Task chore);
  void Settle(const std::string& world);

  const Parts parts_;
  const std::function<void(bool)> on_lease_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::set<std::string> assigned_;

  // The thread's own.
  peer::v1::Member record_;
  WallClock::time_point load_told_{};
  bool held_ = true;
  WallClock::time_point address_own_ = WallClock::now();  // When no other member last had it.
  bool address_shared_ = false;
  std::map<std::string, WallClock::time_point> orphaned_;

  ThreadPool chores_{4};
  std::jthread thread_;
};

}  // namespace posed
