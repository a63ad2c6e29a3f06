// A file that holds one asset. An edit is appended to it, and the last version in it counts.

#pragma once

#include <string>
#include <string_view>

#include "engine/record/parts.h"

namespace posed::record {

// `parts` knows what the file holds so far.
Status AppendAsset(const Character& character, PartWriter& parts, std::string& file);

// `file` has passed CheckBlocks.
Result<std::shared_ptr<const Character>> ReadAsset(std::string_view file);

}  // namespace posed::record
