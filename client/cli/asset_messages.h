// The engine's assets as messages of the API.

#pragma once

#include <string>

#include "engine/asset/source_asset.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::client {
class Client;
}  // namespace posed::client

namespace posed::cli {

v1::Skeleton ToMessage(const Skeleton& skeleton);

// Makes an asset on a daemon with no file. Its tracks must all have nodes in its own skeleton, and
// its clips get the default root motion source.
Status SendAsset(const client::Client& client, const std::string& name, const SourceAsset& source);

}  // namespace posed::cli
