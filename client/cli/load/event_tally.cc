#include "client/cli/load/event_tally.h"

namespace posed::cli {

void TallyEvents(const client::Frame& frame, Traffic& traffic) {
  // The watcher has checked that the range starts where the last one ended.
  uint64_t next = frame.first_sequence();
  for (const v1::Event& event : frame.events()) {
    if (event.sequence() >= frame.end_sequence()) {
      traffic.decode_errors.Add("an event lies past the range of its frame");
    } else if (event.sequence() < next) {
      ++traffic.events_duplicated;
    } else {
      traffic.events_lost += event.sequence() - next;
      next = event.sequence() + 1;
    }
  }
  traffic.events_lost += frame.end_sequence() - next;
}

}  // namespace posed::cli
