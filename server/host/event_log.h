#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "engine/world/frame.h"

namespace posed {

// A world's latest events, shared by all its readers, so that one more costs the tick nothing. Any
// thread may use it.
class EventLog {
 public:
  static constexpr uint64_t kCapacity = 65'536;

  explicit EventLog(uint64_t first = 1) : first_(first), end_(first) {}

  // Their numbers follow on from the last.
  void Append(std::span<const WorldEvent> events);

  // Adds to `out` those numbered from `first` up to `end`. Returns how many of them are gone.
  uint64_t Read(uint64_t first, uint64_t end, std::vector<WorldEvent>& out) const;

  // The same up to the end of `frame`. Its own events are taken from it, so a reader that keeps up
  // loses none however many one tick has.
  uint64_t ReadThrough(uint64_t first, const Frame& frame, std::vector<WorldEvent>& out) const;

  // The number of the first event that it has from that tick on, or else of the next to come.
  uint64_t FirstFrom(Tick tick) const;

 private:
  const WorldEvent& At(uint64_t number) const { return ring_[(number - first_) % kCapacity]; }

  mutable std::mutex mutex_;
  std::vector<WorldEvent> ring_;
  uint64_t first_;
  uint64_t end_;
};

}  // namespace posed
