// From a graph as it was written to one that actors can run.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/asset/graph_source.h"
#include "engine/graph/character.h"
#include "engine/graph/hitbox.h"

namespace posed {

struct CompiledGraph {
  std::shared_ptr<const Graph> graph;
  std::vector<std::string> warnings;  // In the order of the file.
  std::vector<Hitbox> hitboxes{};
};

struct CompileJob {
  const GraphSource& source;
  const Skeleton& skeleton;
  const Character::Animations& animations;  // Bound to the skeleton.
  const Graph& previous;                    // On the same skeleton. It may be empty.
  const Character::Progress& progress;
};

// Errors and warnings start with a file and a line.
Result<CompiledGraph> CompileGraph(const CompileJob& job);

}  // namespace posed
