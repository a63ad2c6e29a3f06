#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "client/cli/load/event_tally.h"
#include "client/cli/load/plan.h"
#include "client/cli/load/pose_audit.h"
#include "client/cli/load/stage.h"
#include "client/cli/load/view.h"
#include "posed/client/client.h"

namespace posed::cli {

// What is left of a frame once its poses have been decoded and checked.
struct Delivery {
  Stamp stamp;
  uint64_t bytes = 0;
  uint64_t poses = 0;
  uint64_t unevaluated = 0;  // Of those: recipes whose packs had not come.
  bool reopened = false;
  Status sound;
  EventRange range;
  std::vector<Sighting> sightings;  // Only from Subscribe.
};

// One subscriber's stream, whatever its encoding. It hands the audit the poses that it wants.
class Tap {
 public:
  virtual ~Tap() = default;

  // Waits for a frame, and overwrites `delivery`. An error is final.
  virtual client::Result<void> Next(Delivery& delivery) = 0;

  // Any thread may call these. Only Subscribe can reconnect.
  virtual void Cancel() = 0;
  virtual void Reconnect() {}
};

// The arguments must outlive the tap. Subscriptions from one `client` share its packs, and each has
// a connection of its own. `number` counts the subscribers from 0.
std::unique_ptr<Tap> MakeWatchTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit);
std::unique_ptr<Tap> MakeSubscribeTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit,
                                      const client::Client& client, uint32_t number);

// An index below `count` that wanders with `tick`.
inline uint64_t Wandering(uint64_t tick, uint64_t count) {
  constexpr uint64_t kPrime = 1'000'003;
  return tick * kPrime % count;
}

}  // namespace posed::cli
