// TML names a node by a hash of the names that lead down to it from the actor, and a component by a
// number. docs/tml.md gives both algorithms.

#pragma once

#include <cstdint>
#include <string_view>

namespace posed {

enum class PathHash : uint64_t {
  kNone = 0,                   // A node that is unnamed, or lies under one that is.
  kRoot = 0xcbf29ce484222325,  // The actor itself, above the skeleton's root joints.
};

// Of the first 31 bytes. An empty name gives 0.
uint64_t HashName(std::string_view name);

// The hash of the child called `name`.
PathHash Extend(PathHash parent, std::string_view name);

using ComponentId = uint32_t;

// A node's translation, rotation and scale, which every node has.
inline constexpr ComponentId kTransformComponent = 0xfffffffe;

// The id of a component that is declared without one.
ComponentId HashComponent(std::string_view name);

}  // namespace posed
