// KHR_animation_pointer can animate any property of a glTF file. One that is no part of a pose
// becomes a field.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/asset/value.h"
#include "engine/format/json.h"

namespace posed::gltf {

// The component of a node's own properties. It has no index, so that clips fit other files too.
inline constexpr std::string_view kNodeComponent = "node";

// A pointer, cut after the object that it lies in.
struct Property {
  std::optional<size_t> node{};  // For one that starts "/nodes/N/".
  std::string component{};       // "materials/0", or kNodeComponent.
  std::string field{};           // "pbrMetallicRoughness/baseColorFactor".

  auto operator<=>(const Property&) const = default;
};

// Nothing unless it names both an object and a property.
std::optional<Property> ParsePointer(std::string_view pointer);

// The keys between the slashes of "a/b", with "~0" and "~1" decoded.
std::vector<std::string> SplitKeys(std::string_view path);

// Nothing unless `key` is all digits.
std::optional<size_t> ParseIndex(std::string_view key);

struct PropertyType {
  ValueType type = ValueType::kFloat;
  std::optional<Value> stated{};  // Its value in the document, if that is of this type.
};

// For keys of `width` numbers, 1 to 4.
PropertyType FindType(const format::Json& root, std::string_view pointer, size_t width);

}  // namespace posed::gltf
