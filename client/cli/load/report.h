#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/load/meter.h"
#include "client/cli/load/plan.h"
#include "client/cli/load/pose_audit.h"
#include "client/cli/load/statistics.h"
#include "client/cli/output/json.h"

namespace posed::cli {

// The daemon's resident bytes around a stretch of time.
struct Memory {
  std::optional<uint64_t> before;
  std::optional<uint64_t> peak;
  std::optional<uint64_t> after;
};

struct StallReport {
  uint32_t stalled = 0;
  uint32_t recovered = 0;
  // Of those that recovered, the most.
  std::optional<uint64_t> frames_to_current;
  std::optional<double> seconds_to_current;
  Memory memory;
};

// What a load test measured.
struct LoadReport {
  std::string world;
  int joints = 0;
  uint32_t tick_rate = 0;
  double seconds = 0;
  uint64_t ticks = 0;
  uint64_t tick_overruns = 0;
  double tick_seconds = 0;      // The daemon's own average, at the end.
  double tick_seconds_max = 0;  // The highest reading of it.
  uint64_t batches = 0;
  uint64_t late_batches = 0;
  uint64_t commands = 0;
  Faults failed_commands;
  Traffic traffic;
  uint64_t pack_bytes = 0;
  PoseAudit::Findings audit;
  Usage usage;
  Memory memory;
  double busiest_reader_cores = 0;
  std::optional<double> most_kbits;  // A second, of any one subscriber.
  uint64_t storms = 0;
  StallReport stall;
  std::optional<StepReport> steps;  // Its latencies are sorted.

  // These leave out the subscribers that were told to stall.
  std::vector<double> latencies_ms;  // Sorted.
  Attendance attendance;

  // Each is empty where there was nothing to measure.
  std::optional<double> BytesPerPose() const;
  std::optional<double> ErrorMm() const;
  std::optional<double> MissedPercent() const;
  std::optional<double> LongestMs(const Waits& waits) const;
  std::optional<double> MeanMs(const Waits& waits) const;
};

Json ReportJson(const LoadPlan& plan, const LoadReport& report);

// For people, on standard output.
void PrintReport(const LoadPlan& plan, const LoadReport& report);

}  // namespace posed::cli
