#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/asset/mesh.h"
#include "engine/format/import.h"

namespace posed {

struct MeshedAsset {
  SourceAsset source;
  std::vector<std::shared_ptr<const Mesh>> meshes{};  // On its skeleton. There may be none.
};

// The meshes alone, for the `skeleton` that Import made of the same files and options. `warnings`
// gains what was odd about them.
Result<std::vector<std::shared_ptr<const Mesh>>> ImportMeshes(
    const FileSet& set, const ImportOptions& options,
    const std::shared_ptr<const Skeleton>& skeleton, std::vector<std::string>& warnings);

// What Import gives, and the meshes of a glTF file or of a character's skeleton file, in the unit
// and axes of the skeleton.
Result<MeshedAsset> ImportWithMeshes(const FileSet& set, const ImportOptions& options = {});

}  // namespace posed
