#include "server/stream/broadcasts.h"

namespace posed {

std::shared_ptr<Broadcast> Broadcasts::Of(WorldHost& host) {
  const std::scoped_lock lock(mutex_);
  if (auto running = by_world_[&host].lock(); running && !running->over()) return running;
  std::erase_if(by_world_, [](const auto& entry) { return entry.second.expired(); });
  auto made = std::make_shared<Broadcast>(host.settings().tick_rate, host.events(), services_);
  by_world_[&host] = made;
  host.Listen(made);
  return made;
}

}  // namespace posed
