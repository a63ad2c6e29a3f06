#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "server/cluster/beat.h"
#include "server/cluster/roll.h"
#include "server/host/executor.h"

namespace posed {

// Keeps a roll up to date, some milliseconds behind etcd. It tells where to go, and never decides
// who owns a world: transactions do. Any thread may use it.
class Roster {
 public:
  Roster(Etcd& etcd, Task on_change) : etcd_(etcd), on_change_(std::move(on_change)) {}

  // It has a first roll when this returns.
  Status Start();

  template <typename Reader>
  auto Read(Reader read) const {
    const std::scoped_lock lock(mutex_);
    return read(roll_);
  }

  // For the revision of a change to a watched key. Returns whether it came in time.
  bool Await(Revision revision, std::chrono::milliseconds patience) const;

  // The roll is whole, unless it has been read afresh since that listing.
  void Vouch(uint64_t listing);
  uint64_t listings_begun() const { return listings_begun_; }

 private:
  Result<Revision> Reload();
  void Follow(Revision listed, const std::stop_token& stop);
  void Announce();

  Etcd& etcd_;
  const Task on_change_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Roll roll_;
  std::atomic<uint64_t> listings_begun_ = 0;
  Beat beat_;
  std::jthread thread_;
};

}  // namespace posed
