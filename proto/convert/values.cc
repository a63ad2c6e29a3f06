#include "proto/convert/values.h"

#include "engine/core/text.h"

namespace posed::convert {
namespace {

Result<Value> ReadFloats(ValueType type, const v1::Floats& in) {
  if (in.values_size() != FloatCount(type)) {
    return Invalid("a {} has {} numbers, not {}", Name(type), FloatCount(type), in.values_size());
  }
  return Value::Floats(type, std::span(in.values().data(), in.values_size()));
}

Result<Value> ReadUnchecked(const v1::Value& in) {
  switch (in.kind_case()) {
    case v1::Value::kBoolValue:
      return Value::Integer(ValueType::kBool, in.bool_value() ? 1 : 0);
    case v1::Value::kI32Value:
      return Value::Integer(ValueType::kI32, in.i32_value());
    case v1::Value::kU32Value:
      return Value::Integer(ValueType::kU32, in.u32_value());
    case v1::Value::kU64Value:
      return Value::Integer(ValueType::kU64, static_cast<int64_t>(in.u64_value()));
    case v1::Value::kEnumValue:
      return Value::Integer(ValueType::kEnum, in.enum_value());
    case v1::Value::kColorValue:
      return Value::Integer(ValueType::kColor, in.color_value());
    case v1::Value::kFloatValue:
      return Value::Floats(ValueType::kFloat, std::array{in.float_value()});
    case v1::Value::kVec2Value:
      return ReadFloats(ValueType::kVec2, in.vec2_value());
    case v1::Value::kVec3Value:
      return ReadFloats(ValueType::kVec3, in.vec3_value());
    case v1::Value::kVec4Value:
      return ReadFloats(ValueType::kVec4, in.vec4_value());
    case v1::Value::kQuatValue:
      return ReadFloats(ValueType::kQuat, in.quat_value());
    case v1::Value::kStringValue:
      return Value::Text(in.string_value());
    case v1::Value::kCurvesValue:
      return Invalid("curves_value is only for a track of curves");
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return Invalid("the value is missing");
}

void WriteFloats(const Value& in, v1::Floats& out) {
  out.mutable_values()->Assign(in.floats().begin(), in.floats().end());
}

}  // namespace

Result<Value> Read(const v1::Value& in) {
  Value value = POSED_TRY(ReadUnchecked(in));
  POSED_TRY(Validate(value));
  return value;
}

Result<Payload> Read(const v1::Payload& in) {
  if (in.has_text()) return in.text();
  if (in.has_integer()) return in.integer();
  return Invalid("the payload is missing: give an integer or a text");
}

void Write(const Value& in, v1::Value& out) {
  switch (in.type()) {
    case ValueType::kBool:
      return out.set_bool_value(in.integer() != 0);
    case ValueType::kI32:
      return out.set_i32_value(static_cast<int32_t>(in.integer()));
    case ValueType::kU32:
      return out.set_u32_value(static_cast<uint32_t>(in.integer()));
    case ValueType::kU64:
      return out.set_u64_value(static_cast<uint64_t>(in.integer()));
    case ValueType::kEnum:
      return out.set_enum_value(in.integer());
    case ValueType::kColor:
      return out.set_color_value(static_cast<uint32_t>(in.integer()));
    case ValueType::kFloat:
      return out.set_float_value(in.floats()[0]);
    case ValueType::kVec2:
      return WriteFloats(in, *out.mutable_vec2_value());
    case ValueType::kVec3:
      return WriteFloats(in, *out.mutable_vec3_value());
    case ValueType::kVec4:
      return WriteFloats(in, *out.mutable_vec4_value());
    case ValueType::kQuat:
      return WriteFloats(in, *out.mutable_quat_value());
    case ValueType::kString:
      return out.set_string_value(ToUtf8(in.text()));
  }
}

void Write(const Payload& in, v1::Payload& out) {
  if (const auto* text = std::get_if<std::string>(&in)) return out.set_text(ToUtf8(*text));
  out.set_integer(std::get<int32_t>(in));
}

v1::ValueType ToProto(ValueType type) {
  static_assert(static_cast<int>(ValueType::kString) + 1 == v1::VALUE_TYPE_STRING);
  return static_cast<v1::ValueType>(static_cast<int>(type) + 1);
}

}  // namespace posed::convert
