// The bitstreams of EXT_meshopt_compression and KHR_meshopt_compression.

#pragma once

#include <string>
#include <string_view>

#include "engine/core/result.h"

namespace posed::gltf {

// As the extension's JSON has it.
struct MeshoptLayout {
  size_t count = 0;
  size_t stride = 0;
  std::string_view mode = "ATTRIBUTES";
  std::string_view filter = "NONE";
};

// Returns count * stride bytes, which the caller has held against its limit.
Result<std::string> DecodeMeshopt(std::string_view stream, const MeshoptLayout& layout);

}  // namespace posed::gltf
