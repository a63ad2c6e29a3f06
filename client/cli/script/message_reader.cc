#include "client/cli/script/message_reader.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <vector>

#include <fmt/format.h>

#include "client/cli/fields.h"
#include "client/cli/output/event_text.h"
#include "client/cli/readers.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "posed/v1/command.pb.h"
#include "proto/convert/types.h"

namespace posed::cli {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::Reflection;

// The first field of that type, or null.
const FieldDescriptor* FieldOfType(const Descriptor& message, const Descriptor* type) {
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor* field = message.field(i);
    if (field->message_type() == type && !field->is_repeated()) return field;
  }
  return nullptr;
}

void ListKeys(const Descriptor& message, std::vector<std::string_view>& keys) {
  for (int i = 0; i < message.field_count(); ++i) keys.push_back(message.field(i)->name());
  if (FieldOfType(message, v1::Quat::descriptor())) keys.emplace_back("yaw");
  if (FieldOfType(message, v1::Placement::descriptor()))
    ListKeys(*v1::Placement::descriptor(), keys);
  if (message.FindFieldByName("translation")) keys.emplace_back("position");
}

// Whether it is {speed: 1.4}, for {name: speed, number: 1.4}.
bool IsShortParameter(std::span<const Yaml> entries, const Descriptor& type) {
  const bool parameter = &type == v1::SetParameter::descriptor() ||
                         &type == v1::SetBlendParameter::descriptor() ||
                         &type == v1::ParameterValue::descriptor();
  return parameter && entries.size() == 1 && !type.FindFieldByName(std::string(entries[0].key()));
}

template <typename Integer>
Result<Integer> ReadInteger(const Yaml& yaml) {
  const int64_t number = POSED_TRY(yaml.Integer());
  if (std::in_range<Integer>(number)) return static_cast<Integer>(number);
  return yaml.Mismatch(fmt::format("from {} to {}", std::numeric_limits<Integer>::min(),
                                   std::numeric_limits<Integer>::max()));
}

Result<uint64_t> ReadUnsigned64(const Yaml& yaml) {
  if (const Result<uint64_t> large = ReadWhole(yaml.Text().value_or(""), 0, UINT64_MAX))
    return large;
  return ReadInteger<uint64_t>(yaml);
}

Result<float> ReadFloat(const Yaml& yaml) {
  const double number = POSED_TRY(yaml.Number());
  if (std::abs(number) > FLT_MAX) return yaml.Mismatch("a number that fits in a float");
  return static_cast<float>(number);
}

Result<double> ReadDegrees(const Yaml& yaml) {
  constexpr double kMost = 1e9;
  const double degrees = POSED_TRY(yaml.Number(0));
  if (std::abs(degrees) > kMost) return yaml.Mismatch(fmt::format("within {} degrees", kMost));
  return Radians(degrees);
}

Result<int> ReadEnum(const Yaml& yaml, const google::protobuf::EnumDescriptor& type) {
  std::string given(yaml.Text().value_or(""));
  std::ranges::replace(given, '-', '_');
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i) {
    if (names.emplace_back(ShortName(*type.value(i))) == given) return type.value(i)->number();
  }
  const std::vector<std::string_view> words(names.begin(), names.end());
  return type.value(static_cast<int>(POSED_TRY(yaml.OneOf(words))) + 1)->number();
}

Status ReadPayload(const Yaml& yaml, v1::Payload& out) {
  if (yaml.Integer()) {
    out.set_integer(POSED_TRY(ReadInteger<int32_t>(yaml)));
  } else {
    out.set_text(std::string(POSED_TRY(yaml.Text())));
  }
  return {};
}

Result<ValueType> GuessType(const Yaml& yaml) {
  if (yaml.is_map()) return ValueType::kQuat;
  if (yaml.is_list()) {
    const size_t size = yaml.OneOrMany().size();
    if (size < 2 || size > 4) return yaml.Mismatch("a list of 2 to 4 numbers");
    return size == 2 ? ValueType::kVec2 : size == 3 ? ValueType::kVec3 : ValueType::kVec4;
  }
  if (yaml.Flag()) return ValueType::kBool;
  if (ReadInteger<int32_t>(yaml)) return ValueType::kI32;
  return ReadFloat(yaml) ? ValueType::kFloat : ValueType::kString;
}

}  // namespace

Status MessageReader::Read(const Yaml& yaml, Message& out) {
  const Descriptor& type = *out.GetDescriptor();
  if (&type == v1::Quat::descriptor()) {
    convert::Write(POSED_TRY(ReadRotation(yaml)), static_cast<v1::Quat&>(out));
    return {};
  }
  if (&type == v1::Value::descriptor() && !SpellsOutType(yaml)) {
    out.CopyFrom(POSED_TRY(ReadValue(yaml)));
    return {};
  }
  if (yaml.is_map()) {
    const std::vector<Yaml> entries = POSED_TRY(yaml.Map());
    if (IsShortParameter(entries, type)) return ReadParameter(entries.front(), out);
    for (const Yaml& entry : entries) POSED_TRY(ReadEntry(entry, out));
    return {};
  }
  if (&type == v1::Payload::descriptor()) return ReadPayload(yaml, static_cast<v1::Payload&>(out));
  if (const bool chain = &type == v1::AddIkChain::descriptor();
      chain || &type == v1::Vec3::descriptor()) {
    const std::vector<Yaml> items = yaml.OneOrMany();
    if (items.size() != 3)
      return yaml.Mismatch(chain ? "a list of 3 joints" : "a list of 3 numbers");
    for (int i = 0; i < 3; ++i) POSED_TRY(ReadField(items[i], out, *type.field(i)));
    return {};
  }
  if (type.field_count() == 0) return yaml.Mismatch("empty");
  // An event is known by its payload, and not by its sequence number.
  const bool event = &type == v1::Event::descriptor();
  return ReadField(yaml, out, event ? *type.FindFieldByName("payload") : *type.field(0));
}

Status MessageReader::ReadEntry(const Yaml& yaml, Message& out) {
  const Descriptor& type = *out.GetDescriptor();
  const std::string key(yaml.key());
  const FieldDescriptor* field = type.FindFieldByName(key);
  if (!field && key == "position") field = type.FindFieldByName("translation");
  if (field) return ReadField(yaml, out, *field);

  std::vector<std::string_view> keys;
  ListKeys(type, keys);
  if (std::ranges::find(keys, key) == keys.end()) {
    std::string hint = Suggestion(key, keys);
    if (hint.empty()) hint = fmt::format("; it has: {}", fmt::join(keys, ", "));
    return yaml.Refuse("{} has no {}{}", type.name(), Quoted(key), keys.empty() ? "" : hint);
  }

  // What is left is `yaw` for a rotation, or a key of a placement.
  const FieldDescriptor* rotation = FieldOfType(type, v1::Quat::descriptor());
  field = rotation ? rotation : FieldOfType(type, v1::Placement::descriptor());
  const bool first = mentions_.emplace(&out, field).second;
  Message& inner = *out.GetReflection()->MutableMessage(&out, field);
  if (!rotation) return ReadEntry(yaml, inner);
  if (!first) return yaml.Refuse("give 'yaw' or {}, and not both", Quoted(field->name()));
  POSED_TRY(yaml.Number());
  convert::Write(AxisAngle(kAxisY, POSED_TRY(ReadDegrees(yaml))), static_cast<v1::Quat&>(inner));
  return {};
}

Status MessageReader::ReadParameter(const Yaml& yaml, Message& out) {
  const Descriptor& type = *out.GetDescriptor();
  const FieldDescriptor* name = type.FindFieldByName("name");
  mentions_.emplace(&out, name);
  out.GetReflection()->SetString(&out, name, ToUtf8(yaml.key()));
  const FieldDescriptor* value = type.FindFieldByName("value");
  if (!value) value = type.FindFieldByName(yaml.Flag() ? "flag" : "number");
  return ReadField(yaml, out, *value);
}

Status MessageReader::ReadField(const Yaml& yaml, Message& out, const FieldDescriptor& field) {
  if (!yaml.present()) return yaml.Refuse("{} has no value", Quoted(yaml.key()));
  const bool first = mentions_.emplace(&out, &field).second;
  if (!first && field.message_type() != v1::Placement::descriptor()) {
    return yaml.Refuse("{} is given in two ways", Quoted(field.name()));
  }
  if (!field.is_repeated()) return ReadOne(yaml, out, field);
  for (const Yaml& item : yaml.OneOrMany()) POSED_TRY(ReadOne(item, out, field));
  return {};
}

Status MessageReader::ReadOne(const Yaml& yaml, Message& out, const FieldDescriptor& field) {
  const Reflection& reflection = *out.GetReflection();
  const auto store = [&](auto set, auto add, auto value) -> Status {
    if (!value) return Failure(std::move(value).error());
    (reflection.*(field.is_repeated() ? add : set))(&out, &field, *std::move(value));
    return {};
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return store(&Reflection::SetInt32, &Reflection::AddInt32, ReadInteger<int32_t>(yaml));
    case FieldDescriptor::CPPTYPE_INT64:
      return store(&Reflection::SetInt64, &Reflection::AddInt64, yaml.Integer());
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(
          &Reflection::SetUInt32, &Reflection::AddUInt32,
          field.name().ends_with("handle") ? ReadHandle(yaml) : ReadInteger<uint32_t>(yaml));
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(&Reflection::SetUInt64, &Reflection::AddUInt64, ReadUnsigned64(yaml));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return store(&Reflection::SetFloat, &Reflection::AddFloat, ReadFloat(yaml));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(&Reflection::SetDouble, &Reflection::AddDouble,
                   IsAngle(field) ? ReadDegrees(yaml) : yaml.Number());
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(&Reflection::SetBool, &Reflection::AddBool, yaml.Flag());
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
                   ReadEnum(yaml, *field.enum_type()));
    case FieldDescriptor::CPPTYPE_STRING:
      return store(&Reflection::SetString, &Reflection::AddString,
                   Result<std::string>(ToUtf8(POSED_TRY(yaml.Text()))));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return Read(yaml, field.is_repeated() ? *reflection.AddMessage(&out, &field)
                                        : *reflection.MutableMessage(&out, &field));
}

Result<uint32_t> MessageReader::ReadHandle(const Yaml& yaml) const {
  if (yaml.Number()) return ReadInteger<uint32_t>(yaml);
  const std::string_view name = POSED_TRY(yaml.Text());
  if (const auto found = handles_.find(name); found != handles_.end()) return found->second;
  return yaml.Refuse("no earlier command of this actor has `as` {}{}", Quoted(name),
                     SuggestKey(name, handles_));
}

bool IsAngle(const FieldDescriptor& field) { return field.name() == "yaw"; }

Result<Quat> ReadRotation(const Yaml& yaml) {
  if (yaml.is_map()) {
    POSED_TRY(yaml.CheckKeys({"yaw", "pitch", "roll"}));
    return AxisAngle(kAxisY, POSED_TRY(ReadDegrees(yaml["yaw"]))) *
           AxisAngle(kAxisX, POSED_TRY(ReadDegrees(yaml["pitch"]))) *
           AxisAngle(kAxisZ, POSED_TRY(ReadDegrees(yaml["roll"])));
  }
  if (!yaml.is_list()) return yaml.Mismatch("[x, y, z, w], or a map of yaw, pitch and roll");
  std::array<float, 4> n{};
  POSED_TRY(yaml.Numbers(n));
  return QuatXyzw(n[0], n[1], n[2], n[3]);
}

Result<v1::Value> ReadValue(const Yaml& yaml, std::optional<ValueType> type) {
  if (!type) type = POSED_TRY(GuessType(yaml));
  v1::Value value;
  if (type == ValueType::kBool) {
    value.set_bool_value(POSED_TRY(yaml.Flag()));
    return value;
  }
  if (type == ValueType::kQuat) {
    const Quat q = POSED_TRY(ReadRotation(yaml));
    for (const float number : {q.x, q.y, q.z, q.w}) value.mutable_quat_value()->add_values(number);
    return value;
  }
  std::vector<std::string_view> words;
  for (const Yaml& item : yaml.OneOrMany()) words.push_back(POSED_TRY(item.Text()));
  return Within(yaml.place(), ParseValue(*type, words));
}

bool SpellsOutType(const Yaml& value) {
  return value.is_map() && !value.CheckKeys({"yaw", "pitch", "roll"});
}

}  // namespace posed::cli
