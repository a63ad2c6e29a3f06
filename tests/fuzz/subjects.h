// The characters that seeds are made of. They are small, since an input's cost grows with its size.

#pragma once

#include <memory>
#include <string>

#include "engine/graph/character.h"

namespace posed::fuzz {

// The stick with a field, and the clips "wave", which has a track and an event of each kind, and
// "walk".
SourceAsset SmallAsset();

// "subject", with every feature of the graph, and the text of that graph.
const std::shared_ptr<const Character>& Subject();
std::string SubjectGraph();

}  // namespace posed::fuzz
