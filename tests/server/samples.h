// What the server's tests share.

#pragma once

#include <memory>
#include <string>

#include "engine/world/world.h"
#include "tests/support/results.h"

namespace posed::test {

// One joint and no clips. Each height makes another version.
inline std::shared_ptr<const Character> MakeDot(const std::string& name, float height = 0) {
  const Joint joint{.name = "dot", .rest = {.translation = {0, height, 0}}};
  return Must(Character::Create(name, {Must(Skeleton::Create({"dot", {joint}}))}));
}

inline std::shared_ptr<const Library> DotLibrary() {
  return std::make_shared<Library>(Library{{"dot", MakeDot("dot")}});
}

inline Batch SpawnDots(uint64_t first, uint64_t count = 1) {
  Batch batch;
  for (uint64_t id = first; id < first + count; ++id) {
    batch.commands.push_back({ActorId{id}, command::Spawn{"dot"}});
  }
  return batch;
}

}  // namespace posed::test
