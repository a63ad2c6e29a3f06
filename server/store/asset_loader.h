// From files to the store. Importing and baking are slow: keep them off ticks and RPC threads.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/format/import.h"
#include "server/store/asset_store.h"

namespace posed {

// Says nothing of work that is over in a moment.
Character::Progress LogProgress(std::string_view asset);

struct LoadedAsset {
  std::shared_ptr<const Character> character;
  // Not among the character's own, which go into recordings.
  std::vector<std::string> mesh_warnings{};
};

// A failure leaves the store as it was. Meshes that cannot be read are left out, with a warning.
Result<LoadedAsset> LoadAsset(AssetStore& store, const std::string& name, const FileSet& files,
                              const ImportOptions& options);

// Makes an asset of each file under `folder` that can be imported, named for the file, unless a
// character file uses it. One that fails is logged and passed over.
Status LoadFolder(AssetStore& store, const std::filesystem::path& folder);

}  // namespace posed
