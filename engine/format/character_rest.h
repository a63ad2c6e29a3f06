// The "rest" and "facing" of a character's skeleton, for files whose own rest pose is not a body
// that stands at the origin and faces +Z.

#pragma once

#include "engine/format/character_rig.h"

namespace posed::character {

// The rig's skeleton with that rest pose. The rig has a file.
Result<std::shared_ptr<const Skeleton>> ReadRest(const Yaml& entry, const Rig& rig);

}  // namespace posed::character
