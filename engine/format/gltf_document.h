#pragma once

#include <optional>
#include <string_view>

#include "engine/core/result.h"
#include "engine/format/json.h"
#include "engine/format/warnings.h"

namespace posed::gltf {

using format::Json;
using format::Warnings;

// A glTF 2.0 file that needs no extension which would change its poses unseen.
struct Document {
  Json root;
  std::optional<std::string_view> binary_chunk{};  // A GLB's, within the file's bytes.

  // The item of a top-level array, such as "nodes", that `index` refers to.
  Result<Json> Follow(const Json& index, std::string_view array) const;
};

// Takes text or GLB.
Result<Document> ParseDocument(std::string_view bytes, Warnings& warnings);

}  // namespace posed::gltf
