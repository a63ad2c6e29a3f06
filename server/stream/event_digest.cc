#include "server/stream/event_digest.h"

#include <algorithm>
#include <utility>

namespace posed {

EventDigest::EventDigest(const EventLog& log, uint64_t first, const Frame& frame) : frame_(frame) {
  log.ReadThrough(first, frame, events_);
}

std::span<const WorldEvent> EventDigest::All(uint64_t first) const {
  return {std::ranges::lower_bound(events_, first, {}, &WorldEvent::sequence), events_.end()};
}

void EventDigest::AddOf(uint32_t index, uint64_t first, std::vector<const WorldEvent*>& out) {
  if (!arranged_) Arrange();
  for (uint32_t i = last_[index]; i != kNone && events_[i].sequence >= first; i = earlier_[i]) {
    out.push_back(&events_[i]);
  }
}

std::span<const WorldEvent* const> EventDigest::Strays(uint64_t first) {
  if (!arranged_) Arrange();
  return {std::ranges::lower_bound(strays_, first, {}, &WorldEvent::sequence), strays_.end()};
}

void EventDigest::Arrange() {
  arranged_ = true;
  last_.assign(frame_.size(), kNone);
  earlier_.resize(events_.size());
  for (uint32_t i = 0; i < events_.size(); ++i) {
    if (const auto index = frame_.Find(events_[i].actor)) {
      earlier_[i] = std::exchange(last_[*index], i);
    } else {
      strays_.push_back(&events_[i]);
    }
  }
}

}  // namespace posed
