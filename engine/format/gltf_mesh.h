#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/asset/basis.h"
#include "engine/asset/mesh.h"
#include "engine/format/file_set.h"
#include "engine/format/warnings.h"

namespace posed::gltf {

// A mesh for each primitive of triangles on each node, in file order. `skeleton` was read from the
// same file and converted from `basis`, and may have gained joints since. Messages start with a
// place in the file.
Result<std::vector<std::shared_ptr<const Mesh>>> ReadMeshes(
    const FileSet& set, const std::string& path, const std::shared_ptr<const Skeleton>& skeleton,
    const Basis& basis, format::Warnings& warnings);

}  // namespace posed::gltf
