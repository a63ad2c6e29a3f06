// From files to the store. Importing and baking are slow: keep them off ticks and RPC threads.

#pragma once

#include <filesystem>
#include <string>

#include "engine/format/import.h"
#include "server/store/asset_store.h"

namespace posed {

// Says nothing of work that is over in a moment.
Character::Progress LogProgress(std::string_view asset);

// A failure leaves the store as it was.
Result<std::shared_ptr<const Character>> LoadAsset(AssetStore& store, const std::string& name,
                                                   const FileSet& files,
                                                   const ImportOptions& options);

// Makes an asset of each file under `folder` that can be imported, named for the file, unless a
// character file uses it. One that fails is logged and passed over.
Status LoadFolder(AssetStore& store, const std::filesystem::path& folder);

}  // namespace posed
