#include "server/host/event_log.h"

#include <algorithm>

namespace posed {

void EventLog::Append(std::span<const WorldEvent> events) {
  const std::scoped_lock lock(mutex_);
  for (const WorldEvent& event : events) {
    if (ring_.size() < kCapacity) ring_.emplace_back();
    ring_[(end_++ - first_) % kCapacity] = event;
  }
}

uint64_t EventLog::Read(uint64_t first, uint64_t end, std::vector<WorldEvent>& out) const {
  // A slice at a time, since the tick takes the same lock.
  constexpr uint64_t kSlice = 1024;
  uint64_t lost = 0;
  while (first < end) {
    const std::scoped_lock lock(mutex_);
    const uint64_t kept = std::clamp(end_ - ring_.size(), first, end);
    lost += kept - first;
    for (first = kept; first < std::min(end, kept + kSlice); ++first) {
      out.push_back(At(first));
    }
  }
  return lost;
}

uint64_t EventLog::ReadThrough(uint64_t first, const Frame& frame,
                               std::vector<WorldEvent>& out) const {
  const std::span<const WorldEvent> own =
      frame.events().last(std::min<uint64_t>(frame.events().size(), frame.end_sequence() - first));
  const uint64_t lost = Read(first, frame.end_sequence() - own.size(), out);
  out.insert(out.end(), own.begin(), own.end());
  return lost;
}

uint64_t EventLog::FirstFrom(Tick tick) const {
  const std::scoped_lock lock(mutex_);
  uint64_t low = end_ - ring_.size();
  for (uint64_t high = end_; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    At(middle).tick < tick ? low = middle + 1 : high = middle;
  }
  return low;
}

}  // namespace posed
