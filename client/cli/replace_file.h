#pragma once

#include <filesystem>
#include <string_view>

#include "engine/core/result.h"

namespace posed::cli {

// Readers see the old file or the new one, never a part. A link is followed, and stays a link.
// `force` replaces a file that is read-only too. An error names the file.
Status ReplaceFile(const std::filesystem::path& name, std::string_view bytes, bool force);

}  // namespace posed::cli
