// The two halves of a recipe, for the evaluator and its neighbours.

#pragma once

#include "engine/pose/kernels.h"

namespace posed {

// `rows` has room for kMaxStackDepth poses. The result is in the first.
kernels::LocalPose RunSteps(const Recipe& recipe, Row* rows);

// For up to kBatch recipes of one skeleton. One that cannot be made, as under a scale of zero,
// changes nothing.
void RunAdjustments(std::span<const Recipe> recipes, std::span<const kernels::LocalPose> poses);

}  // namespace posed
