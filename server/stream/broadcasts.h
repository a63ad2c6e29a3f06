#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "server/stream/broadcast.h"

namespace posed {

// One broadcast for each world that has subscribers. Any thread may use it.
class Broadcasts {
 public:
  explicit Broadcasts(Broadcast::Services services) : services_(services) {}

  // It lasts while it is held, or has a subscriber.
  std::shared_ptr<Broadcast> Of(WorldHost& host);

  PackStore& packs() const { return services_.packs; }

 private:
  const Broadcast::Services services_;
  std::mutex mutex_;
  // Not by id, which a world shares with its copies and its earlier selves.
  std::map<const WorldHost*, std::weak_ptr<Broadcast>> by_world_;
};

}  // namespace posed
