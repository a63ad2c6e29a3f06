// The instruction set that the kernels run on. The best that the processor has is chosen at run
// time, and all give the same results.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed {

// Those that this build can run on this processor, best first: "AVX2", "SSE4", "SCALAR".
std::vector<std::string> VectorTargets();

std::string CurrentVectorTarget();

// For the whole process. Nothing may be evaluating meanwhile.
Status UseVectorTarget(std::string_view name);

}  // namespace posed
