// A file that holds one asset. An edit is appended to it, and the last version in it counts.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/asset/appearance.h"
#include "engine/record/parts.h"

namespace posed::record {

// `parts` knows what the file holds so far. `appearance` is in the file already.
Status AppendAsset(const Character& character, PartWriter& parts, std::string& file,
                   std::optional<PartId> appearance = {});

Result<PartId> AppendAppearance(const Appearance& appearance, std::string& file);

// `file` has passed CheckBlocks.
Result<std::shared_ptr<const Character>> ReadAsset(std::string_view file);

// That of the asset which ReadAsset gave `skeleton` for. Null if it has none.
Result<std::shared_ptr<const Appearance>> ReadAppearance(std::string_view file,
                                                         const Skeleton& skeleton);

}  // namespace posed::record
