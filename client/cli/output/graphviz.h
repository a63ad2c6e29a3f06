#pragma once

#include <string>

#include "posed/v1/graph.pb.h"
#include "posed/v1/stack_state.pb.h"

namespace posed::cli {

// A digraph in the DOT language. The state and the transition that `live` names are marked.
std::string ToGraphviz(const v1::MachineInfo& machine, const v1::MachineState& live = {});

}  // namespace posed::cli
