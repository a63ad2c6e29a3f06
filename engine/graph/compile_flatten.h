// Writing one machine out, with all those that it nests.

#pragma once

#include <vector>

#include "engine/graph/compile_context.h"

namespace posed::compile {

struct FlatMachine {
  Machine machine;
  // What each of its states and transitions was made from.
  std::vector<const written::State*> states;
  std::vector<const written::Transition*> transitions;
};

// `all` is every machine of the source.
Result<FlatMachine> Flatten(const Context& context, const Catalogue<const written::Machine*>& all,
                            const written::Machine& outermost);

}  // namespace posed::compile
