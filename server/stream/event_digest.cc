#include "server/stream/event_digest.h"

#include <utility>

namespace posed {

EventDigest::EventDigest(const EventLog& log, uint64_t first, const Frame& frame)
    : frame_(frame), lost_(log.ReadThrough(first, frame, events_)) {}

void EventDigest::AddOf(uint32_t index, std::vector<const WorldEvent*>& out) {
  if (events_.empty()) return;
  if (!arranged_) Arrange();
  for (uint32_t i = last_[index]; i != kNone; i = earlier_[i]) out.push_back(&events_[i]);
}

std::span<const WorldEvent* const> EventDigest::strays() {
  if (!arranged_ && !events_.empty()) Arrange();
  return strays_;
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
