#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/load/plan.h"
#include "client/cli/load/pose_audit.h"
#include "client/cli/load/statistics.h"
#include "client/cli/output/json.h"
#include "engine/core/result.h"

namespace posed::cli {

// What a load test measured.
struct LoadReport {
  std::string world;
  int joints = 0;
  double seconds = 0;
  uint64_t ticks = 0;
  uint64_t tick_overruns = 0;
  double tick_seconds = 0;  // The daemon's own average, at the end.
  uint64_t batches = 0;
  uint64_t commands = 0;
  Faults failed_commands;
  Traffic traffic;
  PoseAudit::Findings audit;
  std::vector<double> latencies_ms;  // Sorted.
};

Json ReportJson(const LoadPlan& plan, const LoadReport& report);

// For people, on standard output.
void PrintReport(const LoadPlan& plan, const LoadReport& report);

// Fails with the first reason that the run does not pass.
Status Verdict(const LoadPlan& plan, const LoadReport& report);

}  // namespace posed::cli
