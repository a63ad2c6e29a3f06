#pragma once

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"
#include "engine/format/file_set.h"

namespace posed::gltf {

// `path` is among the files, as text or GLB. Messages start with a place in it.
Result<SourceAsset> Read(const FileSet& set, const std::string& path);

}  // namespace posed::gltf
