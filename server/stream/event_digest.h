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

  // Each of these takes the events numbered from `first` on, which is no less than the digest's.
  std::span<const WorldEvent> All(uint64_t first) const;
  uint64_t Lost(uint64_t first) const { return frame_.end_sequence() - first - All(first).size(); }

  // Adds those of every actor that has had the id of the frame's actor with that index.
  void AddOf(uint32_t index, uint64_t first, std::vector<const WorldEvent*>& out);

  // Those whose actors are not in the frame.
  std::span<const WorldEvent* const> Strays(uint64_t first);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  void Arrange();

  const Frame& frame_;
  std::vector<WorldEvent> events_;
  bool arranged_ = false;
  std::vector<uint32_t> last_;     // For each actor.
  std::vector<uint32_t> earlier_;  // For each event, of the same actor.
  std::vector<const WorldEvent*> strays_;
};

}  // namespace posed
