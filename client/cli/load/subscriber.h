#pragma once

#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "client/cli/load/plan.h"
#include "client/cli/load/pose_audit.h"
#include "client/cli/load/stage.h"
#include "client/cli/load/statistics.h"
#include "posed/client/watcher.h"

namespace posed::cli {

// One client of a load test, with a connection and a thread of its own, that checks every frame.
class Subscriber {
 public:
  // Starts at once.
  Subscriber(const LoadPlan& plan, const Stage& stage, PoseAudit& audit);
  ~Subscriber() { watcher_.Cancel(); }

  // Frames add to the traffic only while this is on. Faults always do.
  void SetCounting(bool counting);

  // Whether it has had a frame at or after `tick`, or never will.
  bool Reached(uint64_t tick) const;

  Traffic traffic() const;
  std::vector<Stamp> arrivals() const;

 private:
  void Read();
  Status Examine(const client::Frame& frame) const;

  const LoadPlan& plan_;
  const Stage& stage_;
  PoseAudit& audit_;
  client::Watcher watcher_;

  mutable std::mutex mutex_;
  bool counting_ = false;
  bool ended_ = false;
  Traffic traffic_;
  std::vector<Stamp> arrivals_;

  std::jthread thread_;
};

}  // namespace posed::cli
