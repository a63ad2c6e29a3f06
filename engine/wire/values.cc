#include "engine/wire/values.h"

#include <array>
#include <string>

namespace posed::wire {

void WriteVec3(Vec3 vector, BitWriter& out) {
  for (int c = 0; c < 3; ++c) out.WriteFloat(vector[c]);
}

Vec3 ReadVec3(BitReader& in) {
  Vec3 vector;
  for (int c = 0; c < 3; ++c) vector[c] = in.ReadFloat();
  return vector;
}

void WriteQuat(Quat rotation, BitWriter& out) {
  for (int c = 0; c < 4; ++c) out.WriteFloat(rotation[c]);
}

Quat ReadQuat(BitReader& in) {
  Quat rotation;
  for (int c = 0; c < 4; ++c) rotation[c] = in.ReadFloat();
  return rotation;
}

void WriteTransform(const Transform& transform, BitWriter& out) {
  WriteVec3(transform.translation, out);
  WriteQuat(transform.rotation, out);
  WriteVec3(transform.scale, out);
}

Transform ReadTransform(BitReader& in) { return {ReadVec3(in), ReadQuat(in), ReadVec3(in)}; }

void WriteValue(const Value& value, BitWriter& out) {
  if (value.type() == ValueType::kString) {
    out.WriteString(value.text());
  } else if (FloatCount(value.type()) > 0) {
    for (const float number : value.floats()) out.WriteFloat(number);
  } else if (value.type() == ValueType::kBool) {
    out.WriteBool(value.integer() != 0);
  } else {
    out.WriteSignedVarint(value.integer());
  }
}

Result<Value> ReadValue(ValueType type, BitReader& in) {
  Value value;
  if (type == ValueType::kString) {
    const uint64_t size = in.ReadVarint();
    POSED_TRY(CheckCount(size, "bytes of text", Value::kMaxTextBytes));
    std::string text(size, '\0');
    for (char& c : text) c = static_cast<char>(in.Read(8));
    value = Value::Text(std::move(text));
  } else if (FloatCount(type) > 0) {
    std::array<float, 4> numbers{};
    for (int i = 0; i < FloatCount(type); ++i) numbers[i] = in.ReadFloat();
    value = Value::Floats(type, numbers);
  } else {
    value = Value::Integer(type, type == ValueType::kBool ? in.Read(1) : in.ReadSignedVarint());
  }
  POSED_TRY(Validate(value));
  return value;
}

}  // namespace posed::wire
