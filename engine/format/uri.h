// The URIs by which a glTF file names its buffers.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed::format {

bool IsDataUri(std::string_view uri);

Result<std::string> DecodeDataUri(std::string_view uri);
std::string EncodeDataUri(std::string_view bytes);

// The relative paths that `uri` may stand for, likeliest first: exporters that do not encode their
// URIs leave a '%' in a file's name as it is. Refuses a URI that leaves the asset's folder.
Result<std::vector<std::string>> PathsOfUri(std::string_view uri);

// With '/' for '\\', and without "." or any ".." that can be resolved.
std::string NormalizePath(std::string_view path);

}  // namespace posed::format
