#pragma once

#include <string>

#include "client/cli/context.h"
#include "client/cli/load/plan.h"
#include "client/cli/load/report.h"
#include "engine/core/result.h"

namespace posed::cli {

// Sets up, measures and tidies away. It fails only where there is nothing to report. An interrupt
// cuts the measuring short.
Result<LoadReport> RunLoad(const Context& context, const LoadPlan& plan);

}  // namespace posed::cli
