#pragma once

#include <vector>

#include "engine/asset/binding.h"

namespace posed {

// The nodes that a clip's targets go to, by the rule that BindToActor states. Fails if the clip's
// map names a node that does not exist.
Result<std::vector<Mapping>> MatchTargets(const Skeleton& skeleton, const Clip& clip,
                                          const Target* one_more = nullptr);

}  // namespace posed
