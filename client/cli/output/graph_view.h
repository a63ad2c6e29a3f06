#pragma once

#include "posed/v1/clip.pb.h"
#include "posed/v1/graph.pb.h"

namespace posed::cli {

// A line for each thing that the graph declares, as a table on standard output.
void PrintGraph(const v1::Graph& graph, const v1::Skeleton& skeleton);

}  // namespace posed::cli
