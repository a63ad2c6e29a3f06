// Writing an asset as glTF, GLB, BVH or TML. docs/importing.md says what each can hold.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"

namespace posed {

struct ExportOptions {
  // The one clip to write. By default all, which BVH and TML can do only if there is just one.
  std::optional<std::string> clip{};
};

struct ExportedFile {
  std::string bytes{};                  // Complete: it refers to no other file.
  std::vector<std::string> clips{};     // The names of those written.
  std::vector<std::string> warnings{};  // What was left out or changed.
};

// The extension of `file_name` gives the format: .gltf, .glb, .bvh or .anim, in any letter case.
// Tracks go to the nodes of the asset's skeleton that they bind to, whichever skeleton they were
// made on. Touches no disk. Errors and warnings start with the file's name.
Result<ExportedFile> Export(const SourceAsset& asset, std::string_view file_name,
                            const ExportOptions& options = {});

// One clip as TML text, with its tracks aimed as Export aims them, so that it fits `skeleton` with
// no map. It warns only of what the clip itself loses.
Result<std::string> ExportTml(const Skeleton& skeleton, Clip clip,
                              std::vector<std::string>& warnings);

}  // namespace posed
