#pragma once

#include <optional>
#include <string_view>

#include "engine/core/result.h"

namespace posed::format {

enum class Kind {
  kGltf,  // As text or as GLB.
  kBvh,
  kTml,
  kCharacter,  // YAML.
};

// By content first and extension second, except that YAML can start like anything. For any other
// file, the error says what it is.
Result<Kind> Detect(std::string_view path, std::string_view bytes);

std::optional<Kind> KindByExtension(std::string_view path);

// Refuses the small text that a checkout without Git LFS holds in place of a large file.
Status CheckNotLfsPointer(std::string_view bytes);

}  // namespace posed::format
