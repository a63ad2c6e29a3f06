// glTF, GLB, BVH, TML and character files. docs/importing.md says what is read, tolerated and
// refused.

#pragma once

#include <filesystem>

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"
#include "engine/format/file_set.h"

namespace posed {

struct ImportOptions {
  // Multiplies every length: rest translations, translation keys and their tangents, and the
  // origins of inverse bind matrices. 0.01 turns centimetres into metres.
  double scale = 1;
};

// Touches no disk. Errors and warnings start with the main file's name.
Result<SourceAsset> Import(const FileSet& set, const ImportOptions& options = {});

// By extension, in any letter case, for scanning a folder.
bool IsImportable(const std::filesystem::path& file);

}  // namespace posed
