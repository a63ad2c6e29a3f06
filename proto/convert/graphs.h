#pragma once

#include "engine/graph/character.h"
#include "posed/v1/graph.pb.h"

namespace posed::convert {

// Describes the character's graph. Machines and lists of samples that would take the description
// past 1 MB are left out.
void Write(const Character& in, v1::Graph& out);

}  // namespace posed::convert
