#include "engine/asset/value.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/core/text.h"

namespace posed {
namespace {

constexpr std::array<std::string_view, 12> kNames = {"bool", "i32",   "u32",   "u64",
                                                     "enum", "float", "vec2",  "vec3",
                                                     "vec4", "quat",  "color", "string"};

int64_t BlendInteger(int64_t a, int64_t b, float fraction) {
  return std::llround(static_cast<double>(a) + static_cast<double>(b - a) * fraction);
}

float BlendFloat(float a, float b, float fraction) {
  const float blended = a + (b - a) * fraction;
  // The difference of two finite floats need not be finite.
  return std::isfinite(blended) ? blended : static_cast<float>(a + (double{b} - a) * fraction);
}

Value BlendFloats(const Value& a, const Value& b, float fraction) {
  const std::span<const float> from = a.floats();
  const std::span<const float> to = b.floats();
  const bool is_rotation = a.type() == ValueType::kQuat;
  float dot = 0;
  for (size_t i = 0; is_rotation && i < from.size(); ++i) dot += from[i] * to[i];

  std::array<float, 4> blended{};
  float length = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    blended[i] = BlendFloat(from[i], dot < 0 ? -to[i] : to[i], fraction);
    length += blended[i] * blended[i];
  }
  if (is_rotation) {
    length = std::sqrt(length);
    if (!(length > 1e-6F) || std::isinf(length)) return Value(ValueType::kQuat);
    for (float& component : blended) component /= length;
  }
  return Value::Floats(a.type(), blended);
}

}  // namespace

std::string_view Name(ValueType type) { return kNames[static_cast<size_t>(type)]; }

Result<ValueType> ParseValueType(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found != kNames.end()) return static_cast<ValueType>(found - kNames.begin());
  return Invalid("{} is none of the types {}{}", Quoted(name), fmt::join(kNames, ", "),
                 Suggestion(name, kNames));
}

int FloatCount(ValueType type) {
  if (type < ValueType::kFloat || type > ValueType::kQuat) return 0;
  return std::min(4, 1 + static_cast<int>(type) - static_cast<int>(ValueType::kFloat));
}

bool Compatible(ValueType a, ValueType b) {
  const auto stored = [](ValueType type) {
    return type == ValueType::kColor ? ValueType::kU32 : type;
  };
  return stored(a) == stored(b);
}

Value::Value(ValueType type) : type_(type) {
  if (FloatCount(type) > 0) data_ = Numbers{0, 0, 0, type == ValueType::kQuat ? 1.0F : 0.0F};
  if (type == ValueType::kString) data_ = SharedText();
}

Value Value::Integer(ValueType type, int64_t number) {
  Value value(type);
  std::get<int64_t>(value.data_) = number;
  return value;
}

Value Value::Floats(ValueType type, std::span<const float> numbers) {
  Value value(type);
  std::ranges::copy(numbers.first(FloatCount(type)), std::get<Numbers>(value.data_).begin());
  return value;
}

Value Value::Text(std::string text) {
  Value value(ValueType::kString);
  value.data_ = std::make_shared<const std::string>(std::move(text));
  return value;
}

std::span<const float> Value::floats() const {
  return std::span(std::get<Numbers>(data_)).first(FloatCount(type_));
}

std::string_view Value::text() const {
  const auto& text = std::get<SharedText>(data_);
  return text ? std::string_view(*text) : std::string_view();
}

Value Value::As(ValueType type) const {
  Value value = *this;
  value.type_ = type;
  return value;
}

void Value::Hash(Hasher& hasher) const {
  hasher.Add(type_);
  if (type_ == ValueType::kString) {
    hasher.AddText(text());
  } else if (FloatCount(type_) > 0) {
    hasher.AddAll(floats());
  } else {
    hasher.Add(integer());
  }
}

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_) return false;
  return type_ == ValueType::kString ? text() == other.text() : data_ == other.data_;
}

Status Validate(const Value& value) {
  const ValueType type = value.type();
  if (type == ValueType::kString) {
    return CheckCount(value.text().size(), "bytes of text", Value::kMaxTextBytes);
  }
  if (FloatCount(type) > 0) {
    if (std::ranges::all_of(value.floats(), [](float x) { return std::isfinite(x); })) return {};
    return Invalid("{} is not finite", ToString(value));
  }
  const int64_t number = value.integer();
  const bool fits = type == ValueType::kBool            ? number == 0 || number == 1
                    : type == ValueType::kI32           ? std::in_range<int32_t>(number)
                    : Compatible(type, ValueType::kU32) ? std::in_range<uint32_t>(number)
                                                        : true;
  if (!fits) return Invalid("{} does not fit the type {}", number, Name(type));
  return {};
}

bool Blends(ValueType type) {
  return FloatCount(type) > 0 || type == ValueType::kI32 || Compatible(type, ValueType::kU32);
}

Value Blend(const Value& a, const Value& b, float fraction) {
  const ValueType type = a.type();
  if (!Blends(type)) return fraction < 1 ? a : b;
  if (FloatCount(type) > 0) return BlendFloats(a, b, fraction);
  if (type != ValueType::kColor) {
    return Value::Integer(type, BlendInteger(a.integer(), b.integer(), fraction));
  }
  int64_t color = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    color |= BlendInteger(a.integer() >> shift & 0xff, b.integer() >> shift & 0xff, fraction)
             << shift;
  }
  return Value::Integer(type, color);
}

std::string ToString(const Value& value) {
  switch (value.type()) {
    case ValueType::kBool:
      return value.integer() != 0 ? "true" : "false";
    case ValueType::kU64:
      return std::to_string(static_cast<uint64_t>(value.integer()));
    case ValueType::kColor:
      return fmt::format("0x{:08x}", value.integer());
    case ValueType::kString:
      return Quoted(value.text());
    case ValueType::kFloat:
      return fmt::format("{}", value.floats()[0]);
    default:
      return FloatCount(value.type()) > 0 ? fmt::format("({})", fmt::join(value.floats(), ", "))
                                          : std::to_string(value.integer());
  }
}

}  // namespace posed
