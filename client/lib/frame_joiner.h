#pragma once

#include <cstdint>
#include <optional>

#include "posed/client/result.h"
#include "posed/client/watcher.h"

namespace posed::client {

// Puts the messages of a Watch stream together, and holds them to the order that it promises.
class FrameJoiner {
 public:
  // The frame that `part` completes, if it does.
  Result<std::optional<WatchFrame>> Add(v1::WatchResponse part);

  // Whether a frame has been started and not completed.
  bool midway() const { return next_part_ > 0; }

 private:
  Result<void> CheckWhole() const;

  WatchFrame frame_;
  uint32_t next_part_ = 0;
  std::optional<uint64_t> last_tick_;  // Of the last whole frame.
  uint64_t end_sequence_ = 0;          // Likewise.
};

}  // namespace posed::client
