#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "client/cli/clock.h"
#include "client/cli/watch/news.h"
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
    uint64_t events = 0;
    uint64_t events_lost = 0;
    uint64_t first_tick = 0;
    std::shared_ptr<const client::WatchFrame> latest;  // Null until a frame has come.
    std::optional<Status> end;
  };

  explicit Feed(client::Watcher watcher);
  ~Feed();

  // How things stand. `news` becomes what has come since the last call.
  State Take(News& news);

 private:
  Status Read();

  client::Watcher watcher_;
  mutable std::mutex mutex_;
  State state_;
  News news_;
  std::jthread thread_;
};

}  // namespace posed::cli
