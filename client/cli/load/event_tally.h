#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "client/cli/load/statistics.h"
#include "client/cli/load/view.h"

namespace posed::cli {

struct Heard {
  uint64_t sequence = 0;
  uint64_t actor = 0;
};

// The events of one frame, and the numbers that it says it covers.
struct EventRange {
  uint64_t first = 0;
  uint64_t end = 0;
  uint64_t gone = 0;  // The daemon no longer had this many of the first.
  std::vector<Heard> events;
};

// Whose each recent event was, as far as any stream has told. Any thread may call any method.
class EventLedger {
 public:
  EventLedger();

  void Add(Heard event);

  // 0 if nobody has heard it.
  uint64_t ActorOf(uint64_t sequence) const;

 private:
  std::vector<std::atomic<uint64_t>> ring_;
};

// Audits one subscriber's events by their numbers, across its reconnects. Ranges must meet, and
// numbers must rise.
class EventTally {
 public:
  // For a stream of every actor, which must bring every number.
  EventTally() = default;

  // For a filtered stream, which may leave out only the events of actors that are not in view. It
  // learns whose those were from the other streams.
  EventTally(EventLedger& ledger, const View& view) : ledger_(&ledger), view_(&view) {}

  // The view must still be as the frame before left it. That frame's holes are looked into now,
  // when the others have had it too.
  void Add(const EventRange& range, Traffic& traffic);

 private:
  struct Hole {
    uint64_t first = 0;
    uint64_t end = 0;
  };

  void Skip(uint64_t first, uint64_t end, Traffic& traffic);

  EventLedger* ledger_ = nullptr;
  const View* view_ = nullptr;
  std::optional<uint64_t> next_;
  std::vector<Hole> holes_;
};

}  // namespace posed::cli
