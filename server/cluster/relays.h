#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "server/cluster/peers.h"
#include "server/host/world_host.h"
#include "server/store/asset_store.h"

namespace posed {

// Copies of other daemons' worlds, for this one's subscribers. A copy is fed what its owner
// records and runs the same ticks, so the owner's cost is the same for any number of them. Any
// thread may use it.
class Relays {
 public:
  using Host = std::shared_ptr<WorldHost>;

  struct Parts {
    Peers& peers;
    const Roster& roster;
    AssetStore& assets;
    HostThreads threads;
  };

  explicit Relays(Parts parts) : parts_(parts) {}
  ~Relays() { Close(); }

  // Starts a copy if there is none. It runs for as long as the pointer is held, and a little more.
  void Find(const std::string& name, const std::string& owner, uint64_t epoch,
            WorldHost::Callback<Host> done);

  // Null if there is no copy.
  Host Running(const std::string& name);
  size_t size() const;

  // Ends the copies that nobody holds or whose epoch is over, and all of them unless `serving`.
  void Review(bool serving);

  // Ends all, waits for that, and refuses more.
  void Close();

 private:
  struct Relay {
    std::string name;
    uint64_t epoch = 0;
    Host host{};
    std::weak_ptr<WorldHost> lent{};
    WallClock::time_point last_wanted = WallClock::now();
    std::vector<WorldHost::Callback<Host>> waiting{};
    std::optional<Error> ending{};
    bool ended = false;
    std::jthread thread{};
  };

  Relay* FindLocked(const std::string& name);
  static Host Lend(Relay& relay);
  static void End(Relay& relay, Error reason);
  void Run(Relay& relay, const std::string& owner, const std::stop_token& stop);
  Status Take(Relay& relay, record::Feed& feed, const peer::v1::FollowResponse& message);

  const Parts parts_;
  mutable std::mutex mutex_;
  std::list<Relay> relays_;
  bool closed_ = false;
};

}  // namespace posed
