#pragma once

#include <memory>
#include <vector>

#include "engine/asset/mesh.h"
#include "engine/format/import.h"

namespace posed {

struct MeshedAsset {
  SourceAsset source;
  std::vector<std::shared_ptr<const Mesh>> meshes{};  // On its skeleton. There may be none.
};

// What Import gives, and the meshes of a glTF file or of a character's skeleton file, in the unit
// and axes of the skeleton.
Result<MeshedAsset> ImportWithMeshes(const FileSet& set, const ImportOptions& options = {});

}  // namespace posed
