#pragma once

#include "engine/asset/source_asset.h"
#include "engine/format/yaml.h"

namespace posed::cli {

// A small character written out in a script: its `joints`, `fields` and `clips`.
Result<SourceAsset> ReadInlineAsset(const format::Yaml& yaml);

}  // namespace posed::cli
