// Reading an asset's files with no daemon.

#pragma once

#include <string>

#include "engine/asset/source_asset.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::cli {

// Both show progress.
Result<SourceAsset> ImportFile(const std::string& path, double scale = 1);

// Bakes and compiles what came from `path`, and describes it as a daemon would, but with the clips
// in file order.
Result<v1::GetAssetResponse> Describe(const std::string& path, SourceAsset source);

}  // namespace posed::cli
