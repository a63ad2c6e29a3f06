#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "engine/graph/character.h"
#include "engine/wire/schema.h"
#include "server/stream/interest.h"

namespace posed {

// A schema, and the number that all of a world's streams know it by.
struct NumberedSchema {
  std::shared_ptr<const wire::Schema> schema;
  uint32_t id = 0;
};

// The schemas of one world's streams. Each lasts while something holds it, and then its id is used
// again.
class SchemaBook {
 public:
  Result<std::shared_ptr<const NumberedSchema>> Find(const Quality& quality,
                                                     const Character& character, int scale_class);

 private:
  using Key = std::tuple<uint64_t, int, std::string, Quality>;

  std::map<Key, std::weak_ptr<const NumberedSchema>, std::less<>> by_key_;
  std::vector<std::weak_ptr<const NumberedSchema>> by_id_;
};

}  // namespace posed
