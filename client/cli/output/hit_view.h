#pragma once

#include "posed/v1/asset_service.pb.h"
#include "posed/v1/query.pb.h"

namespace posed::cli {

// These print tables on standard output.
void PrintHitboxes(const v1::GetAssetResponse& asset);
void PrintShot(const v1::QueryResult& result);

}  // namespace posed::cli
