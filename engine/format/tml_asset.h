// A TML clip by itself, as an asset.

#pragma once

#include <string>
#include <string_view>

#include "engine/asset/source_asset.h"
#include "engine/core/result.h"

namespace posed::tml {

// The file names no skeleton, so this makes one up: a root joint called "0x<hash>" for each target
// but the actor, and a field for each typed track. Tracks keep the file's hashes.
Result<SourceAsset> Read(std::string_view path, std::string_view bytes);

// The name of one of LDK's built-in components, such as "spot_light"; or else the id in decimal.
std::string ComponentName(ComponentId id);

// The id of the built-in component of that name; or else a hash of the name.
ComponentId DefaultComponentId(std::string_view name);

}  // namespace posed::tml
