// GLB, the binary container of glTF.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/core/result.h"
#include "engine/format/warnings.h"

namespace posed::gltf {

// Views into the file's bytes.
struct Chunks {
  std::string_view json;
  std::optional<std::string_view> binary{};
};

inline bool IsGlb(std::string_view bytes) { return bytes.starts_with("glTF"); }

Result<Chunks> SplitGlb(std::string_view bytes, format::Warnings& warnings);

// The two must add up to less than 4 GiB. An empty `binary` gets no chunk.
std::string JoinGlb(std::string_view json, std::string_view binary);

}  // namespace posed::gltf
