#pragma once

#include "server/host/world_registry.h"
#include "server/store/asset_store.h"

namespace posed {

// Adds the asset "mannequin", and a world "demo" with a crowd of them.
Status StartDemo(AssetStore& assets, WorldRegistry& worlds);

}  // namespace posed
