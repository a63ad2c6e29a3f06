#include "engine/format/gltf_accessor.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include "engine/asset/limits.h"
#include "engine/core/text.h"

namespace posed::gltf {
namespace {

template <typename T>
double Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

struct ComponentType {
  size_t code;
  size_t size;  // In bytes.
  double one;   // What stands for 1 in a normalized accessor. Zero for floats.
  double (*load)(const char*);
};

template <typename T>
constexpr ComponentType MakeType(size_t code) {
  return {code, sizeof(T), std::is_integral_v<T> ? double{std::numeric_limits<T>::max()} : 0,
          Load<T>};
}

constexpr ComponentType kComponentTypes[] = {MakeType<int8_t>(5120),   MakeType<uint8_t>(5121),
                                             MakeType<int16_t>(5122),  MakeType<uint16_t>(5123),
                                             MakeType<uint32_t>(5125), MakeType<float>(5126)};

Result<ComponentType> ReadComponentType(const Json& json) {
  const size_t code = POSED_TRY(json.Whole());
  const auto* type = std::ranges::find(kComponentTypes, code, &ComponentType::code);
  if (type == std::end(kComponentTypes)) return json.Refuse("{} is not a component type", code);
  return *type;
}

// MAT2 and MAT3 pad their columns, and nothing in a character uses them.
Result<size_t> ReadWidth(const Json& json) {
  constexpr std::pair<std::string_view, size_t> kWidths[] = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const std::string_view type = POSED_TRY(json.Text());
  for (const auto& [name, width] : kWidths) {
    if (name == type) return width;
  }
  return json.Refuse("expected SCALAR, VEC2, VEC3, VEC4 or MAT4, found {}", Quoted(type));
}

// Elements that are known to lie within their view.
struct Elements {
  const char* first;
  size_t stride;
  ComponentType type;

  double At(size_t element, size_t component) const {
    return type.load(first + element * stride + component * type.size);
  }

  void Copy(size_t element, bool normalized, std::span<float> to) const {
    for (size_t i = 0; i < to.size(); ++i) {
      const double number = At(element, i);
      to[i] = static_cast<float>(normalized ? std::max(number / type.one, -1.0) : number);
    }
  }
};

// `json` has a bufferView and a byteOffset. `count` is not zero.
Result<Elements> Locate(const Json& json, size_t count, size_t width, const ComponentType& type,
                        Buffers& buffers) {
  const View view = POSED_TRY(buffers.Follow(json["bufferView"]));
  const size_t offset = POSED_TRY(json["byteOffset"].Whole(0));
  const size_t size = width * type.size;
  const size_t stride = view.stride == 0 ? size : view.stride;
  if (stride < size) {
    return json.Refuse("its elements have {} bytes, but its view's byteStride is {}", size, stride);
  }
  if (offset + size > view.bytes.size() ||
      count - 1 > (view.bytes.size() - offset - size) / stride) {
    return json.Refuse("{} elements of {} bytes from byte {} do not fit its view of {} bytes",
                       count, size, offset, view.bytes.size());
  }
  return Elements{view.bytes.data() + offset, stride, type};
}

Status ApplySparse(const Accessor& accessor, const ComponentType& type, bool normalized,
                   Buffers& buffers, std::span<float> numbers) {
  const Json sparse = accessor.json["sparse"];
  if (!sparse.present()) return {};
  const size_t count = POSED_TRY(sparse["count"].Whole());
  if (count == 0) return {};
  if (count > accessor.count) {
    return sparse.Refuse("it replaces {} elements, but there are {}", count, accessor.count);
  }
  const ComponentType index_type = POSED_TRY(ReadComponentType(sparse["indices"]["componentType"]));
  const Elements indices = POSED_TRY(Locate(sparse["indices"], count, 1, index_type, buffers));
  const Elements values = POSED_TRY(Locate(sparse["values"], count, accessor.width, type, buffers));
  for (size_t i = 0; i < count; ++i) {
    const double index = indices.At(i, 0);
    if (!(index >= 0 && index < static_cast<double>(accessor.count))) {
      return sparse["indices"].Refuse("{} is out of range: the accessor has {} elements", index,
                                      accessor.count);
    }
    values.Copy(i, normalized,
                numbers.subspan(static_cast<size_t>(index) * accessor.width, accessor.width));
  }
  return {};
}

}  // namespace

Result<Accessor> FindAccessor(const Document& document, const Json& index) {
  Accessor accessor{POSED_TRY(document.Follow(index, "accessors"))};
  accessor.count = POSED_TRY(accessor.json["count"].Whole());
  accessor.width = POSED_TRY(ReadWidth(accessor.json["type"]));
  if (accessor.numbers() > limits::kAssetNumbers) {
    return OverLimit("{}: {} numbers are more than the limit of {}", accessor.json.place(),
                     accessor.numbers(), limits::kAssetNumbers);
  }
  return accessor;
}

Result<std::vector<float>> ReadFloats(const Accessor& accessor, Buffers& buffers) {
  const Json& json = accessor.json;
  const ComponentType type = POSED_TRY(ReadComponentType(json["componentType"]));
  const bool normalized = POSED_TRY(json["normalized"].Flag(false)) && type.one != 0;

  std::optional<Elements> dense;  // Without it, all are zero.
  if (json["bufferView"].present() && accessor.count > 0) {
    dense = POSED_TRY(Locate(json, accessor.count, accessor.width, type, buffers));
  }
  std::vector<float> numbers(accessor.numbers());
  for (size_t i = 0; dense && i < accessor.count; ++i) {
    dense->Copy(i, normalized, std::span(numbers).subspan(i * accessor.width, accessor.width));
  }
  POSED_TRY(ApplySparse(accessor, type, normalized, buffers, numbers));

  for (size_t i = 0; i < numbers.size(); ++i) {
    if (std::isfinite(numbers[i])) continue;
    return json.Refuse("element {} holds {}", i / accessor.width,
                       std::isnan(numbers[i]) ? "NaN" : "infinity");
  }
  return numbers;
}

Status NumberBudget::Spend(size_t numbers, const Json& user) {
  spent_ += numbers;
  if (spent_ <= limits::kAssetNumbers) return {};
  return OverLimit("{}: it takes the file past the limit of {} key times and values", user.place(),
                   limits::kAssetNumbers);
}

}  // namespace posed::gltf
