// An entry of a graph's "motion_sets". docs/matching.md is the reference.

#pragma once

#include "engine/asset/graph_source.h"
#include "engine/format/yaml.h"

namespace posed::character {

Result<written::MotionSet> ReadMotionSet(const format::Yaml& entry);

}  // namespace posed::character
