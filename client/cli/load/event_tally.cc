#include "client/cli/load/event_tally.h"

#include <algorithm>

namespace posed::cli {
namespace {

constexpr uint64_t kLedgerSize = 1 << 17;  // Twice what a world keeps.
constexpr int kActorBits = 24;             // An entry is a sequence number above an id.
constexpr uint64_t kActorMask = (uint64_t{1} << kActorBits) - 1;

}  // namespace

EventLedger::EventLedger() : ring_(kLedgerSize) {}

void EventLedger::Add(Heard event) {
  if (event.actor > kActorMask) return;
  std::atomic<uint64_t>& place = ring_[event.sequence % kLedgerSize];
  const uint64_t entry = event.sequence << kActorBits | event.actor;
  if (place.load(std::memory_order_relaxed) < entry) place.store(entry, std::memory_order_relaxed);
}

uint64_t EventLedger::ActorOf(uint64_t sequence) const {
  const uint64_t entry = ring_[sequence % kLedgerSize].load(std::memory_order_relaxed);
  return entry >> kActorBits == sequence ? entry & kActorMask : 0;
}

void EventTally::Add(const EventRange& range, Traffic& traffic) {
  for (const Hole hole : holes_) {
    const uint64_t end = std::min(hole.end, hole.first + kLedgerSize);
    for (uint64_t sequence = hole.first; sequence < end; ++sequence) {
      if (view_->Has(ledger_->ActorOf(sequence))) ++traffic.events_lost_silently;
    }
  }
  holes_.clear();

  if (range.end < range.first || range.gone > range.end - range.first) {
    return traffic.decode_errors.Add("a frame's range of events makes no sense");
  }
  uint64_t next = next_.value_or(range.first);
  // Nobody can know what lay between two ranges.
  if (range.first > next) traffic.events_lost_silently += range.first - next;
  next = std::max(next, range.first + range.gone);
  traffic.gap_notices += range.gone > 0 ? 1 : 0;
  traffic.events_in_gaps += range.gone;

  for (const Heard event : range.events) {
    if (event.sequence >= range.end) {
      traffic.decode_errors.Add("an event lies past the range of its frame");
    } else if (event.sequence < next) {
      ++traffic.events_duplicated;
    } else {
      if (ledger_ != nullptr) ledger_->Add(event);
      Skip(next, event.sequence, traffic);
      next = event.sequence + 1;
    }
  }
  Skip(next, range.end, traffic);
  next_ = std::max(next, range.end);
}

void EventTally::Skip(uint64_t first, uint64_t end, Traffic& traffic) {
  if (first >= end) return;
  if (ledger_ == nullptr) {
    traffic.events_lost_silently += end - first;
  } else {
    holes_.push_back({first, end});
  }
}

}  // namespace posed::cli
