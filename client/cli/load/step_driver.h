#pragma once

#include <mutex>
#include <stop_token>
#include <thread>

#include "client/cli/load/driver.h"
#include "client/cli/load/skirmish.h"
#include "client/cli/load/stage.h"

namespace posed::cli {

// Plays a skirmish in a stepped world, at its tick rate and over one stream. It is used as a Driver
// is, but it is the world's clock too, and so goes on stepping until it is destroyed.
class StepDriver {
 public:
  // Returns once there has been a first step, or a failure.
  StepDriver(const Stage& stage, Skirmish skirmish);

  // Forgets all that it has recorded but failures.
  void StartRecord();

  // Records no more but failures.
  void Stop();

  Driver::Record Finish();

 private:
  // Says whether the daemon answered.
  bool Step(Clock::time_point due);
  void KeepTime(const std::stop_token& stop);

  Skirmish skirmish_;
  client::Stepper stepper_;
  v1::StepRequest request_;

  std::mutex mutex_;
  bool recording_ = false;
  Driver::Record record_{.steps = StepReport()};

  std::jthread thread_;
};

}  // namespace posed::cli
