#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/world/frame.h"

namespace posed {

// One frame of a stream, for every subscriber that shares a view. It lasts while they are sent it.
struct Parcel {
  const Frame& frame;
  std::span<const std::vector<uint8_t>> poses;  // The parts of a frame of the wire format.
  std::span<const WorldEvent* const> events;    // In order.
  uint64_t first_sequence = 0;
  uint64_t events_lost = 0;
  std::span<const uint32_t> with_windows;  // Actors whose open windows are owed, by index.

  // What the first transport made of it, for the others. Not changed once it is set.
  std::shared_ptr<const void> messages{};
};

// Where a subscriber's frames go. Calls come one at a time, and must not block.
class SubscriberTransport {
 public:
  virtual ~SubscriberTransport() = default;

  // Returns how many bytes it takes.
  virtual size_t Send(Parcel& parcel) = 0;

  // How many parcels have not been written out yet.
  virtual size_t Backlog() const = 0;

  // The last call. What has been sent goes out first.
  virtual void End(const Status& status) = 0;
};

}  // namespace posed
