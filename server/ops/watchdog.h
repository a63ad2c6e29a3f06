#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "server/host/executor.h"

namespace posed {

// Notices a pool whose threads are all stuck. One that is only behind still takes up tasks.
class Watchdog {
 public:
  static constexpr std::chrono::seconds kPatience{30};

  struct Pool {
    std::string name;
    ThreadPool& threads;
  };

  explicit Watchdog(const std::vector<Pool>& pools);

  // One thread at a time calls this, once in each `period`. Time is counted in those, so that a
  // process that was frozen does not blame its pools.
  void Check(WallClock::duration period);

  // Any thread may ask.
  bool alive() const { return alive_; }

 private:
  struct Watched {
    Pool pool;
    uint64_t progress = 0;
    WallClock::duration stuck_for{};
  };

  std::vector<Watched> watched_;
  std::atomic<bool> alive_ = true;
};

}  // namespace posed
