// The "skeleton", "nodes" and "components" of a character file.

#pragma once

#include <memory>

#include "engine/format/character_files.h"

namespace posed::character {

struct Rig {
  std::shared_ptr<const Skeleton> skeleton{};  // Converted, with every node and field.
  const File* file = nullptr;                  // Null if it is made of "nodes" alone.
  Basis basis{};                               // Of that file, and by default of the others.
  bool reposed = false;                        // Its rest pose is not that of the file.
};

Result<Rig> ReadRig(const Yaml& root, Files& files);

// A joint, by path or unique name. A node may also be ".", the actor itself.
Result<int> ReadJoint(const Yaml& name, const Skeleton& skeleton);
Result<int> ReadNode(const Yaml& name, const Skeleton& skeleton);

// The "translation", "rotation" and "scale" of a map.
Result<Transform> ReadTransform(const Yaml& entry);

// Refuses a key that is empty or too long to name a node, a field or a clip.
Status CheckLabel(const Yaml& entry);

}  // namespace posed::character
