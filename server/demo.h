#pragma once

#include <memory>

#include "server/director.h"
#include "server/host/world_registry.h"
#include "server/store/asset_store.h"

namespace posed {

// Adds the asset "mannequin", and a world "demo" with a crowd of them. While the director lives it
// keeps them busy, all but actor 1, which just walks and is the user's to command.
Result<std::unique_ptr<Director>> StartDemo(AssetStore& assets, WorldRegistry& worlds);

}  // namespace posed
