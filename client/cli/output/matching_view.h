#pragma once

#include "posed/v1/matching.pb.h"

namespace posed::cli {

// Prints nothing unless the actor is matching.
void PrintMatching(const v1::MatchingState& state);

}  // namespace posed::cli
