// Slower gaits, starts, stops and turns, for motion matching. Turns are to the left, and the motion
// set mirrors them.

#pragma once

#include <vector>

#include "engine/demo/take.h"

namespace posed::demo {

std::vector<Take> Maneuvers();

}  // namespace posed::demo
