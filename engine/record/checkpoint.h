// A world's whole state as bytes. It names joints, states and clips, and nothing that was baked, so
// any later simulation version can carry on from it.

#pragma once

#include <string>
#include <string_view>

#include "engine/record/parts.h"
#include "engine/world/world.h"

namespace posed::record {

struct Checkpoint {
  WorldState state;
  Library library{};  // The newest versions of the assets that it has, or has yet to spawn.
};

// The content of its block. The parts that it needs go to `file`.
Result<std::string> PackCheckpoint(const Checkpoint& checkpoint, PartWriter& parts,
                                   std::string& file);

Result<Checkpoint> UnpackCheckpoint(std::string_view content, PartReader& parts);

// Whether a state that was read is one that a world can run: every index in it is in range.
Status CheckState(const WorldState& state);

}  // namespace posed::record
