#include "engine/format/gltf_pointer.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace posed::gltf {
namespace {

// Booleans that a file need not state, since they have defaults.
constexpr std::string_view kFlags[] = {"visible", "selectable", "hoverable", "doubleSided"};

}  // namespace

std::optional<size_t> ParseIndex(std::string_view key) {
  size_t index = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), index);
  return error == std::errc() && end == key.end() ? std::optional(index) : std::nullopt;
}

std::vector<std::string> SplitKeys(std::string_view path) {
  std::vector<std::string> keys(1);
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '/') {
      keys.emplace_back();
    } else if (path.substr(i, 2) == "~0" || path.substr(i, 2) == "~1") {
      keys.back() += path[++i] == '0' ? '~' : '/';
    } else {
      keys.back() += path[i];
    }
  }
  return keys;
}

std::optional<Property> ParsePointer(std::string_view pointer) {
  if (!pointer.starts_with('/') || pointer.ends_with('/')) return std::nullopt;
  // The object ends with the first index; or, if there is none, before the last key.
  std::optional<Property> property;
  for (size_t start = 0, slash = 0; (slash = pointer.find('/', start + 1)) < pointer.size();
       start = slash) {
    if (slash == start + 1) return std::nullopt;
    const std::optional<size_t> index = ParseIndex(pointer.substr(start + 1, slash - start - 1));
    const std::string field(pointer.substr(slash + 1));
    if (index && pointer.substr(0, start) == "/nodes") {
      return Property{index, std::string(kNodeComponent), field};
    }
    property = {std::nullopt, std::string(pointer.substr(1, slash - 1)), field};
    if (index) break;
  }
  return property;
}

PropertyType FindType(const format::Json& root, std::string_view pointer, size_t width) {
  const std::vector<std::string> keys = SplitKeys(pointer.substr(1));
  format::Json json = root;
  for (const std::string& key : keys) {
    const std::optional<size_t> index = ParseIndex(key);
    json = index && json.Count() ? json[*index] : json[key];
  }

  if (const Result<bool> flag = json.Flag(false); width == 1 && json.present() && flag) {
    return {ValueType::kBool, Value::Integer(ValueType::kBool, *flag ? 1 : 0)};
  }
  if (width == 1 && std::ranges::count(kFlags, keys.back()) > 0) return {ValueType::kBool};
  constexpr ValueType kByWidth[] = {ValueType::kFloat, ValueType::kVec2, ValueType::kVec3,
                                    ValueType::kVec4};
  const ValueType type =
      width == 4 && keys.back() == "rotation" ? ValueType::kQuat : kByWidth[width - 1];
  std::array<float, 4> numbers{json.Number().value_or(0)};
  const bool stated = width == 1 ? json.Number().has_value()
                                 : json.present() && json.Numbers(std::span(numbers).first(width));
  return {type, stated ? std::optional(Value::Floats(type, numbers)) : std::nullopt};
}

}  // namespace posed::gltf
