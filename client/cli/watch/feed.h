#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "client/cli/clock.h"
#include "engine/core/result.h"
#include "posed/client/watcher.h"

namespace posed::cli {

// Reads a stream on a thread of its own, so that a slow terminal does not leave it behind.
class Feed {
 public:
  struct State {
    Clock::time_point time;  // When this was so.
    uint64_t frames = 0;
    uint64_t poses = 0;
    uint64_t bytes = 0;
    uint64_t first_tick = 0;
    std::shared_ptr<const client::Frame> latest;  // Null until a frame has come.
    std::optional<Status> end;
  };

  explicit Feed(client::Watcher watcher);
  ~Feed();

  State Now() const;

 private:
  Status Read();

  client::Watcher watcher_;
  mutable std::mutex mutex_;
  State state_;
  std::jthread thread_;
};

}  // namespace posed::cli
