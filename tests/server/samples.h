// What the server's tests share.

#pragma once

#include <future>
#include <memory>
#include <string>

#include "engine/world/world.h"
#include "tests/support/results.h"

namespace posed::test {

// What `call` will give its callback.
template <typename T, typename Call>
std::future<Result<T>> Ask(Call call) {
  const auto promise = std::make_shared<std::promise<Result<T>>>();
  call([promise](Result<T> result) { promise->set_value(std::move(result)); });
  return promise->get_future();
}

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
