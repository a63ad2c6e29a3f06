// In a cluster, a daemon's right to serve a world.

#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

#include "engine/core/result.h"

namespace posed {

// The time until which no other daemon can be given this one's worlds. It runs out by itself, so a
// process that wakes from a pause knows at once. Any thread may use it.
class Lease {
 public:
  // Since the machine started. Unlike WallClock, it counts the time that it was suspended.
  using Uptime = std::chrono::nanoseconds;
  static Uptime Now();

  bool held() const { return Now() < until_.load(); }
  void HoldUntil(Uptime until) { until_ = until; }

 private:
  std::atomic<Uptime> until_{};
};

// By default it is that of a daemon on its own, and never ends.
struct Tenure {
  uint64_t epoch = 0;
  std::shared_ptr<const Lease> lease{};
  uint64_t nonce = 0;  // Tells it from one of the same epoch, which another etcd has given.

  Status Check() const;
};

}  // namespace posed
