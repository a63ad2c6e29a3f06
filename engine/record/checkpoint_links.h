// How a checkpoint stores what its actors point to. An actor's character comes first among its
// members, and all its other links are read against that.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/motion_set.h"
#include "engine/record/parts.h"

namespace posed::record {

struct MirrorImage {
  int set = 0;   // In the character's graph.
  int clip = 0;  // In that set's database.
};

// One of the character's clips by name, or one that it has mirrored. Or else the clip itself: a
// playback keeps the version that it began with, whatever has been edited since.
using ClipLink = std::variant<std::string, MirrorImage, PartId>;

// A blend space or a motion set of the character's graph. If it was compiled for an earlier version
// of the character, it has that version's clips, and is compiled again from them.
struct SourceLink {
  std::string name;
  std::vector<std::shared_ptr<const Animation>> earlier_clips{};
};

// Many point to one of these. Its first mention holds it, and later ones its place among them.
template <typename T>
concept Shareable = !std::is_same_v<T, Animation> && !std::is_same_v<T, matching::Database>;

inline constexpr size_t kNull = 0;
inline constexpr size_t kFirst = 1;
inline constexpr size_t kFirstPlace = 2;

}  // namespace posed::record
