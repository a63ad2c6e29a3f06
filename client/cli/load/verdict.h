#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/load/plan.h"
#include "client/cli/load/report.h"
#include "engine/core/result.h"

namespace posed::cli {

// One reason that a run does not pass.
struct Miss {
  std::string name;  // The flag of a threshold, or else a field of the JSON.
  std::string message;
  bool wrong_data = false;  // No load excuses it.
};

std::vector<Miss> Misses(const LoadPlan& plan, const LoadReport& report);

// Fails with every one of them.
Status Verdict(std::span<const Miss> misses);

// The signs that the tester or its machine held the run back, as sentences.
std::vector<std::string> TesterLimits(const LoadPlan& plan, const LoadReport& report);

}  // namespace posed::cli
