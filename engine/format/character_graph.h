// The keys of a character file that describe behaviour. docs/graph.md is the reference.

#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "engine/asset/graph_source.h"
#include "engine/format/yaml.h"

namespace posed::character {

inline constexpr std::array<std::string_view, 12> kGraphKeys = {
    "parameters", "masks",   "blend_spaces", "motion_sets", "machines", "base",
    "layers",     "sockets", "ik_chains",    "colliders",   "garments", "hitboxes"};

// From the root of a character file. Null if it has none of those keys.
Result<std::shared_ptr<const GraphSource>> ReadGraph(std::string_view file,
                                                     const format::Yaml& root);

// From YAML that has no keys but those and "version". Never null. `file` is for messages.
Result<std::shared_ptr<const GraphSource>> ReadGraphDocument(std::string_view file,
                                                             std::string_view bytes);

}  // namespace posed::character
