#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "client/cli/load/scenario.h"
#include "client/cli/load/statistics.h"

namespace posed::cli {

// Sends a scenario's batches on a schedule that a slow daemon does not slow down.
class Driver {
 public:
  static constexpr double kLateSeconds = 0.010;

  struct Record {
    uint64_t commands = 0;
    Faults failed_commands;
    std::vector<Stamp> batches;       // When each was sent, and the tick that shows it.
    uint64_t late_batches = 0;        // A sender was free, and the tester's machine woke it late.
    std::optional<StepReport> steps;  // From a StepDriver.
  };

  // Starts at once.
  Driver(const Stage& stage, const Scenario& scenario, uint64_t seed);

  // Forgets all that it has recorded but failures.
  void StartRecord();

  // Sends no more.
  void Stop();

  // Stops, and waits for the replies that are still due.
  Record Finish();

 private:
  void Send(const std::stop_token& stop);

  const Stage& stage_;
  const Scenario& scenario_;
  uint64_t seed_;
  Clock::time_point start_ = Clock::now();
  std::atomic<uint64_t> next_batch_ = 0;
  std::mutex mutex_;
  std::condition_variable_any alarm_;
  Record record_;
  std::vector<std::jthread> senders_;
};

}  // namespace posed::cli
