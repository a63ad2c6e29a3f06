// Sending an asset that is in memory to a daemon.

#pragma once

#include <string>

#include "engine/asset/source_asset.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::client {
class Client;
}  // namespace posed::client

namespace posed::cli {

// Makes an asset on a daemon with no file. Its tracks must all have nodes in its own skeleton, and
// its clips get the default root motion source. Its graph, if any, must have come from a document.
Status SendAsset(const client::Client& client, const std::string& name, const SourceAsset& source);

}  // namespace posed::cli
