#pragma once

#include <string>

#include "posed/v1/clip.pb.h"
#include "posed/v1/graph.pb.h"

namespace posed::cli {

// Such as "clip walk" or "machine main", and empty for nothing.
std::string SourceText(const v1::Source& source);

// A line for each thing that the graph declares, as a table on standard output.
void PrintGraph(const v1::Graph& graph, const v1::Skeleton& skeleton);

}  // namespace posed::cli
