#include "server/host/frame_pool.h"

namespace posed {
namespace {

constexpr size_t kMaxSpares = 4;

}  // namespace

std::shared_ptr<Frame> FramePool::Take() {
  std::unique_ptr<Frame> frame;
  if (const std::scoped_lock lock(spares_->mutex); !spares_->frames.empty()) {
    frame = std::move(spares_->frames.back());
    spares_->frames.pop_back();
  }
  if (!frame) frame = std::make_unique<Frame>();
  return {frame.release(), [spares = spares_](Frame* returned) {
            std::unique_ptr<Frame> owned(returned);
            owned->Release();
            const std::scoped_lock lock(spares->mutex);
            if (spares->frames.size() < kMaxSpares) spares->frames.push_back(std::move(owned));
          }};
}

}  // namespace posed
