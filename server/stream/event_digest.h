#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/host/event_log.h"

namespace posed {

// The events from some number through one frame, arranged so that a subscriber pays only for those
// of its own actors.
class EventDigest {
 public:
  // The frame must outlive it.
  EventDigest(const EventLog& log, uint64_t first, const Frame& frame);

  std::span<const WorldEvent> all() const { return events_; }
  uint64_t lost() const { return lost_; }

  // Adds those of every actor that has had the id of the frame's actor with that index.
  void AddOf(uint32_t index, std::vector<const WorldEvent*>& out);

  // Those whose actors are not in the frame.
  std::span<const WorldEvent* const> strays();

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  void Arrange();

  const Frame& frame_;
  std::vector<WorldEvent> events_;
  uint64_t lost_;
  bool arranged_ = false;
  std::vector<uint32_t> last_;     // For each actor.
  std::vector<uint32_t> earlier_;  // For each event, of the same actor.
  std::vector<const WorldEvent*> strays_;
};

}  // namespace posed
