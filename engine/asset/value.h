#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "engine/core/hash.h"
#include "engine/core/result.h"

namespace posed {

enum class ValueType : uint8_t {
  kBool,
  kI32,
  kU32,
  kU64,
  kEnum,  // Any signed 64-bit number.
  kFloat,
  kVec2,
  kVec3,
  kVec4,
  kQuat,
  kColor,  // A u32 of four bytes that blend apart.
  kString,
};

// "bool", "i32", "u32", "u64", "enum", "float", "vec2", "vec3", "vec4", "quat", "color", "string".
std::string_view Name(ValueType type);
Result<ValueType> ParseValueType(std::string_view name);

// How many floats make a value, or 0 if it is not made of floats.
int FloatCount(ValueType type);

// Whether a value of one type can go in a field of the other. TML stores a colour as a u32.
bool Compatible(ValueType a, ValueType b);

// The value of a field or of a key. Copying one allocates nothing.
class Value {
 public:
  static constexpr size_t kMaxTextBytes = 256;

  // False, zero, empty or no rotation.
  Value() : Value(ValueType::kBool) {}
  explicit Value(ValueType type);

  // For a type that is neither floats nor text. A u64 is given by its bits.
  static Value Integer(ValueType type, int64_t number);
  static Value Floats(ValueType type, std::span<const float> numbers);
  static Value Text(std::string text);

  ValueType type() const { return type_; }
  int64_t integer() const { return std::get<int64_t>(data_); }
  std::span<const float> floats() const;
  std::string_view text() const;

  // The same, as a compatible type.
  Value As(ValueType type) const;

  void Hash(Hasher& hasher) const;
  bool operator==(const Value& other) const;

 private:
  using Numbers = std::array<float, 4>;
  using SharedText = std::shared_ptr<const std::string>;

  ValueType type_;
  std::variant<int64_t, Numbers, SharedText> data_;
};

// Whether it is within the range of its type, finite, and not too long.
Status Validate(const Value& value);

// Whether there is anything between two values of a type. Bools, enums, u64s and strings step.
bool Blends(ValueType type);

// From `a` to `b`, which have one type. Integers round, halves away from zero. Colours go byte by
// byte, and quaternions by normalized lerp. What does not blend is `a` until `fraction` is 1.
Value Blend(const Value& a, const Value& b, float fraction);

// For people: 7, true, (1, 0.5), 0xff0000ff, 'text'.
std::string ToString(const Value& value);

}  // namespace posed
