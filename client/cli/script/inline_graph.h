#pragma once

#include <memory>
#include <string_view>

#include "engine/asset/source_asset.h"
#include "engine/format/yaml.h"

namespace posed::cli {

// A graph document that is written in place in the script `file`. Its errors, from here, from the
// compiler or from a daemon, have the script's lines.
Result<std::shared_ptr<const GraphSource>> ReadInlineGraph(std::string_view file,
                                                           const format::Yaml& yaml);

}  // namespace posed::cli
