#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/world/frame.h"

namespace posed {

// Frames come back here when their last reader lets go, so that ticks reuse their memory.
class FramePool {
 public:
  std::shared_ptr<Frame> Take();

 private:
  // Shared with the frames that are out, which may outlive the pool.
  struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<Frame>> frames;
  };

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace posed
