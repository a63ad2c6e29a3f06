#include "engine/format/gltf_stand_in.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "engine/format/gltf_pointer.h"

namespace posed::gltf {
namespace {

using nlohmann::json;

// All the objects before an index have to be made too.
constexpr size_t kMaxObjects = 65'536;

json& Item(json& array, size_t index, const json& filler) {
  while (array.size() <= index) array.push_back(filler);
  return array[index];
}

json* AddObject(const Field& field, std::string_view first_key, json& root) {
  if (field.node != kActorNode) {
    const bool own = first_key == "extensions" || first_key == "extras";
    return own && field.component == kNodeComponent ? &root["nodes"][field.node] : nullptr;
  }
  const size_t slash = field.component.rfind('/');
  const std::string array = field.component.substr(0, slash);
  const size_t index = ParseIndex(field.component.substr(slash + 1)).value_or(kMaxObjects);
  if (index >= kMaxObjects) return nullptr;
  if (array == "materials") return &Item(root[array], index, json::object());
  if (array == "cameras") {
    json& camera = Item(root[array], index,
                        {{"type", "perspective"}, {"perspective", {{"yfov", 1}, {"znear", 0.01}}}});
    if (first_key == "orthographic" && camera["type"] != "orthographic") {
      camera = {{"type", "orthographic"},
                {"orthographic", {{"xmag", 1}, {"ymag", 1}, {"znear", 0}, {"zfar", 1e6}}}};
    }
    return &camera;
  }
  if (array != "extensions/KHR_lights_punctual/lights") return nullptr;
  UseExtension("KHR_lights_punctual", root);
  json& light =
      Item(root["extensions"]["KHR_lights_punctual"]["lights"], index, {{"type", "point"}});
  if (first_key == "spot") light["type"] = "spot";
  return &light;
}

}  // namespace

void UseExtension(const std::string& name, json& root) {
  json& used = root["extensionsUsed"];
  if (std::find(used.begin(), used.end(), name) == used.end()) used.push_back(name);
}

std::optional<std::string> AddStandIn(const Field& field, json& root) {
  const std::vector<std::string> keys = SplitKeys(field.name);
  const int floats = FloatCount(field.type());
  if (floats == 0 && field.type() != ValueType::kBool) return std::nullopt;
  // An item of an array would need the rest of the array.
  if (std::ranges::any_of(keys,
                          [](const std::string& key) { return ParseIndex(key).has_value(); })) {
    return std::nullopt;
  }
  json* place = AddObject(field, keys.front(), root);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (place == nullptr || !(place->is_object() || place->is_null())) return std::nullopt;
    if (i > 0 && keys[i - 1] == "extensions") UseExtension(keys[i], root);
    if (i > 0 && keys[i - 1].ends_with("Texture")) {
      (*place)["index"] = 0;
      Item(root["textures"], 0, json::object());
    }
    place = &(*place)[keys[i]];
  }
  if (place->is_object()) return std::nullopt;
  *place = floats == 0   ? json(field.initial.integer() != 0)
           : floats == 1 ? json(field.initial.floats()[0])
                         : json(field.initial.floats());
  return field.node == kActorNode ? fmt::format("/{}/{}", field.component, field.name)
                                  : fmt::format("/nodes/{}/{}", field.node, field.name);
}

}  // namespace posed::gltf
