#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <thread>

#include "client/cli/load/event_tally.h"
#include "client/cli/load/plan.h"
#include "client/cli/load/pose_audit.h"
#include "client/cli/load/stage.h"

namespace posed::cli {

// Learns the truth about a few actors by another way than the one under test: by GetPose for float
// streams, and by Watch for the others. Subscribers check themselves against it from any thread.
class Witness {
 public:
  // Starts at once, if the plan has subscribers.
  Witness(const LoadPlan& plan, const Stage& stage);

  PoseAudit& poses() { return poses_; }
  EventLedger& events() { return events_; }

 private:
  void Ask(const std::stop_token& stop);
  void Watch(const std::stop_token& stop);

  const Stage& stage_;
  PoseAudit poses_;
  EventLedger events_;
  std::jthread thread_;
};

}  // namespace posed::cli
