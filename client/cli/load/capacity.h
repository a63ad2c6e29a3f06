#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/context.h"
#include "client/cli/load/verdict.h"

namespace posed::cli {

struct RampPlan {
  std::string what;  // "actors" or "subscribers". The load's own count is the first size.
  uint32_t most = 0;
  uint32_t bisections = 0;
};

struct Trial {
  uint32_t size = 0;
  LoadPlan plan;
  std::optional<LoadReport> report;  // Absent if it could not be set up.
  std::vector<Miss> misses;
};

// What a ramp found. Indices are into `trials`.
struct Capacity {
  std::vector<Trial> trials;
  std::optional<size_t> largest_passed;
  std::optional<size_t> smallest_failed;
};

// Repeats the load at the sizes of a Ramp, each in a new world, with a line for each on standard
// error. It fails only if the first cannot be set up. An interrupt or wrong data ends it.
Result<Capacity> FindCapacity(const Context& context, const LoadPlan& plan, const RampPlan& ramp);

// Both give the report of the largest size that passed, or else of the first, and then the ramp.
Json CapacityJson(const RampPlan& ramp, const Capacity& capacity);
void PrintCapacity(const RampPlan& ramp, const Capacity& capacity);

// Fails if no size passed, or if any gave wrong data.
Status Verdict(const Capacity& capacity);

}  // namespace posed::cli
