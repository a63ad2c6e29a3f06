// A pointer must point at something, but materials, lights and cameras are not kept. These stand in
// for them.

#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "engine/asset/field.h"

namespace posed::gltf {

// Puts the field's initial value in `root`, within the least valid object that can hold it, and
// returns the pointer to it. Nothing if the field stands for no property that this can make. The
// document's nodes must be the skeleton's joints.
std::optional<std::string> AddStandIn(const Field& field, nlohmann::json& root);

// Lists it in extensionsUsed, once.
void UseExtension(const std::string& name, nlohmann::json& root);

}  // namespace posed::gltf
