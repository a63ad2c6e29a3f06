#include "engine/format/character_components.h"

#include <array>
#include <charconv>
#include <map>
#include <set>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_rig.h"
#include "engine/format/tml_asset.h"

namespace posed::character {
namespace {

// By component name. A component has one id on every node.
using Ids = std::map<std::string, ComponentId, std::less<>>;

struct Component {
  int node;
  Yaml entry;
};

// The upper half of the range is beyond Yaml::Integer.
Result<int64_t> ReadU64(const Yaml& value) {
  std::string_view text = value.quoted() ? "" : value.Text().value_or("");
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  uint64_t number = 0;
  const char* last = std::to_address(text.end());
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), last, number, hex ? 16 : 10);
  if (error != std::errc() || end != last) return value.Mismatch("a whole number that fits a u64");
  return static_cast<int64_t>(number);
}

Result<Value> ReadUnchecked(const Yaml& value, ValueType type) {
  if (type == ValueType::kString) return Value::Text(std::string(POSED_TRY(value.Text())));
  if (type == ValueType::kBool) return Value::Integer(type, POSED_TRY(value.Flag()) ? 1 : 0);
  if (type == ValueType::kU64) return Value::Integer(type, POSED_TRY(ReadU64(value)));
  if (FloatCount(type) == 0) return Value::Integer(type, POSED_TRY(value.Integer()));
  std::array<float, 4> numbers{};
  if (type == ValueType::kFloat) {
    numbers[0] = static_cast<float>(POSED_TRY(value.Number()));
  } else {
    POSED_TRY(value.Numbers(std::span(numbers).first(FloatCount(type))));
  }
  if (type == ValueType::kQuat && numbers == std::array<float, 4>{}) {
    return value.Refuse("a rotation cannot be all zeros");
  }
  return Value::Floats(type, numbers);
}

Result<std::vector<Component>> ListComponents(const Yaml& components, const Skeleton& skeleton) {
  std::vector<Component> list;
  std::set<int> nodes;
  for (const Yaml& on_node : POSED_TRY(components.Map())) {
    const int node = POSED_TRY(Within(on_node.place(), skeleton.FindNode(on_node.key())));
    if (!nodes.insert(node).second) {
      return on_node.Refuse("the node {} is listed twice", Quoted(skeleton.node_path(node)));
    }
    for (const Yaml& entry : POSED_TRY(on_node.Map())) {
      POSED_TRY(CheckLabel(entry));
      POSED_TRY(entry.CheckKeys({"id", "fields"}));
      if (!entry["fields"].is_map()) return entry["fields"].Mismatch("a map");
      list.push_back({node, entry});
      POSED_TRY(Within(entry.place(), CheckCount(list.size(), "components", limits::kFields)));
    }
  }
  return list;
}

Result<Ids> ReadIds(std::span<const Component> components, const Skeleton& skeleton) {
  Ids ids;
  for (const Field& field : skeleton.fields()) ids.emplace(field.component, field.component_id);
  for (const auto& [node, entry] : components) {
    const Yaml id = entry["id"];
    if (!id.present()) continue;
    const int64_t number = POSED_TRY(id.Integer());
    if (number < 1 || number > UINT32_MAX) return id.Mismatch("1 to 0xffffffff");
    if (number == kTransformComponent) {
      return id.Refuse("that id is the transform's, which every node has");
    }
    for (const auto& [name, taken] : ids) {
      if ((name == entry.key()) == (taken == number)) continue;
      return id.Refuse("component {} already has the id {}", Quoted(name), taken);
    }
    ids.emplace(entry.key(), static_cast<ComponentId>(number));
  }
  for (const auto& [node, entry] : components) {
    ids.emplace(entry.key(), tml::DefaultComponentId(entry.key()));
  }
  return ids;
}

// If the skeleton's file `declared` the field, whatever the entry leaves out stays as it is.
Status ReadField(const Yaml& entry, bool declared, Field& field) {
  if (!entry.is_scalar()) POSED_TRY(entry.CheckKeys({"type", "initial", "editable", "stepped"}));
  const Yaml word = entry.is_scalar() ? entry : entry["type"];
  if (word.present() || !declared) {
    if (!word.is_scalar()) return word.Mismatch("a type, such as float");
    const ValueType type = POSED_TRY(Within(word.place(), ParseValueType(*word.Text())));
    if (declared && !Compatible(type, field.type())) {
      return word.Refuse("the skeleton's file declares {} as a {}, not a {}", Quoted(field.name),
                         Name(field.type()), Name(type));
    }
    field.initial = declared ? field.initial.As(type) : Value(type);
  }
  if (!entry.is_map()) return {};
  if (entry["initial"].present())
    field.initial = POSED_TRY(ReadValue(entry["initial"], field.type()));
  field.editable = POSED_TRY(entry["editable"].Flag(field.editable));
  field.stepped = POSED_TRY(entry["stepped"].Flag(field.stepped));
  return {};
}

}  // namespace

Result<Value> ReadValue(const Yaml& value, ValueType type) {
  Value read = POSED_TRY(ReadUnchecked(value, type));
  POSED_TRY(Within(value.place(), Validate(read)));
  return read;
}

Result<std::vector<Field>> ReadComponents(const Yaml& components, const Skeleton& skeleton) {
  const std::vector<Component> list = POSED_TRY(ListComponents(components, skeleton));
  const Ids ids = POSED_TRY(ReadIds(list, skeleton));
  std::vector<Field> fields = skeleton.definition().fields;
  for (const auto& [node, component] : list) {
    const auto& [name, id] = *ids.find(component.key());
    for (const Yaml& entry : POSED_TRY(component["fields"].Map())) {
      POSED_TRY(CheckLabel(entry));
      const std::optional<int> declared = skeleton.FindField(node, id, entry.key());
      if (!declared) {
        POSED_TRY(Within(entry.place(), CheckCount(fields.size() + 1, "fields", limits::kFields)));
        fields.push_back({node, name, std::string(entry.key()), Value(), id});
      }
      POSED_TRY(
          ReadField(entry, declared.has_value(), declared ? fields[*declared] : fields.back()));
    }
  }
  return fields;
}

}  // namespace posed::character
