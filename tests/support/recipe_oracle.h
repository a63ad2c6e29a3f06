// The oracle's reading of a whole recipe.

#pragma once

#include <map>

#include "engine/pose/recipe.h"
#include "tests/support/oracle.h"

namespace posed::oracle {

// What each of a recipe's clips was baked from.
using Sources = std::map<const BakedClip*, const Clip*>;

// Adjustments are right only where scales are even and positive, and no chain is straight.
Pose Evaluate(const Recipe& recipe, const Sources& sources);

}  // namespace posed::oracle
