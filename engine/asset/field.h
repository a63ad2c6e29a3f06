#pragma once

#include <string>

#include "engine/asset/path_hash.h"
#include "engine/asset/value.h"

namespace posed {

// A node is a joint, or this: the actor itself.
inline constexpr int kActorNode = -1;

// One typed value that a character declares on a node. The fields that share a node and a
// component's name make up that component.
struct Field {
  int node = kActorNode;
  std::string component;
  std::string name;
  Value initial{};               // Gives the type too.
  ComponentId component_id = 0;  // If 0, Skeleton::Create makes it a hash of the component's name.
  bool editable = true;          // If not, no track may drive it.
  bool stepped = false;          // It jumps from key to key, though its type could blend.

  ValueType type() const { return initial.type(); }
};

}  // namespace posed
