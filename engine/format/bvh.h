#pragma once

#include <string_view>

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"

namespace posed::bvh {

// `path` names the skeleton and the clip, and starts every error as "path:line: ".
Result<SourceAsset> Read(std::string_view path, std::string_view bytes);

}  // namespace posed::bvh
