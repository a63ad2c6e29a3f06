// What must hold of whatever Posed has accepted.

#pragma once

#include <memory>
#include <string_view>

#include "engine/format/file_set.h"
#include "engine/graph/character.h"
#include "engine/world/frame.h"

namespace posed::fuzz {

void Require(bool holds, std::string_view promise);

void RequireFinitePoses(const Frame& frame);

// Samples each clip, and puts an actor through its graph.
void Play(const std::shared_ptr<const Character>& character);

// All that a daemon does with an upload, and then Play.
Status Load(const FileSet& files);

}  // namespace posed::fuzz
