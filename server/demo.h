#pragma once

#include <memory>

#include "server/director.h"
#include "server/store/asset_store.h"

namespace posed {

// The asset "mannequin", and an empty world "demo".
Status AddDemoAssets(AssetStore& assets);
Result<WorldSeed> DemoWorld();

// Fills that world with a crowd. While the director lives it keeps them busy, all but actor 1,
// which just walks and is the user's to command.
Result<std::unique_ptr<Director>> StartDemo(const std::shared_ptr<WorldHost>& world);

}  // namespace posed
