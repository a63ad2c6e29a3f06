#pragma once

#include "engine/asset/graph_source.h"
#include "engine/core/result.h"

namespace posed::record {

// Whether a graph that was read has what the compiler takes on trust from the YAML reader.
Status CheckGraph(const GraphSource& graph);

}  // namespace posed::record
