#pragma once

#include <vector>

#include "engine/format/character_rig.h"

namespace posed::character {

// The clips that "clip_files" and "clips" ask for, with "maps" and "root_motion" applied.
Result<std::vector<Clip>> ReadClips(const Yaml& root, const Rig& rig, Files& files);

}  // namespace posed::character
