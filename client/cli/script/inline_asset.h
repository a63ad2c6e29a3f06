#pragma once

#include "engine/asset/source_asset.h"
#include "engine/format/yaml.h"

namespace posed::cli {

// A small character written out in the script `file`: its `joints`, `fields`, `clips` and `graph`.
Result<SourceAsset> ReadInlineAsset(std::string_view file, const format::Yaml& yaml);

}  // namespace posed::cli
