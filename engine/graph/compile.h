// From a graph as it was written to one that actors can run.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/asset/graph_source.h"
#include "engine/graph/character.h"

namespace posed {

struct CompiledGraph {
  std::shared_ptr<const Graph> graph;
  std::vector<std::string> warnings;  // In the order of the file.
};

// Errors and warnings start with a file and a line. The animations are bound to `skeleton`.
Result<CompiledGraph> CompileGraph(const GraphSource& source, const Skeleton& skeleton,
                                   const Character::Animations& animations);

}  // namespace posed
