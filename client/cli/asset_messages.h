// The engine's assets as messages of the API.

#pragma once

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::cli {

v1::Skeleton ToMessage(const Skeleton& skeleton);

// The caller names the asset.
v1::PutClipRequest ToMessage(const Clip& clip);

}  // namespace posed::cli
