#include "server/director.h"

#include <utility>

namespace posed {

Director::Director(std::weak_ptr<WorldHost> world, std::function<Batch(uint64_t)> script)
    : world_(std::move(world)), script_(std::move(script)) {
  strand_.Post([this] { Direct(0); });
}

Director::~Director() {
  strand_.Post([this] {
    stopped_ = true;  // For a timer that has expired already, and cannot be cancelled.
    strand_.CancelTimer();
  });
  thread_.Join();
}

void Director::Direct(uint64_t beat) {
  const std::shared_ptr<WorldHost> world = world_.lock();
  if (stopped_ || !world) return;
  // Users may despawn its actors or close its world, so a refusal is no news.
  world->Submit(script_(beat), [](const Result<BatchResult>& /*result*/) {});
  strand_.SetTimer(WallClock::now() + kBeat, [this, beat] { Direct(beat + 1); });
}

}  // namespace posed
