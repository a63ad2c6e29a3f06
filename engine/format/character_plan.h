// Which clips a character file asks for, before any of them is copied or changed.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/format/character_rig.h"

namespace posed::character {

struct ClipPlan {
  std::string name;
  const File* file = nullptr;
  const Clip* source = nullptr;
  Yaml entry{};  // Under "clips" or "clip_files"; or the skeleton's, which holds no settings.
  Yaml group{};  // The entry of "clip_files" that it came through, if `entry` is under "clips".

  // The entry's own, or else its group's.
  Yaml Setting(std::string_view key) const;
};

// Those of "clip_files" first and then those of "clips", each with a name of its own.
Result<std::vector<ClipPlan>> PlanClips(const Yaml& root, const Rig& rig, Files& files);

// Where those two keys may hold paths.
std::vector<Yaml> NamedClipFiles(const Yaml& root);

const Clip* FindClip(const File& file, std::string_view name);

}  // namespace posed::character
