// Plain values as bytes, for stored files. docs/recording-format.md gives the encoding.
//
// An aggregate is stored member by member with no list to keep, and a class by its POSED_STORED.
// Either says how many members it has, so one that has grown at its end still reads old files.
// Whatever else a value holds, such as a pointer to an asset, is left to the `Links`.

#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/pfr/core.hpp>

#include "engine/asset/value.h"
#include "engine/core/box.h"
#include "engine/core/result.h"
#include "engine/core/stored.h"
#include "engine/core/time.h"
#include "engine/record/stored_enums.h"

namespace posed::record {

static_assert(std::endian::native == std::endian::little);

namespace packing {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept GlmType = requires { T::length(); };

template <typename T>
concept Array = requires(T array) { array.fill(array[0]); };

template <typename T>
auto MembersOf(T& value) {
  if constexpr (requires { Stored::Members(value); }) {
    return Stored::Members(value);
  } else if constexpr (std::is_same_v<const T, const written::Chain>) {
    auto& [name, joints] = value;  // g++ 12 crashes where PFR counts these.
    return std::tie(name, joints);
  } else {
    return boost::pfr::structure_tie(value);
  }
}

}  // namespace packing

struct NoLinks {};

template <typename Links = NoLinks>
class Packer : public Links {
 public:
  using Links::Links;

  std::string Take() { return std::move(bytes_); }

  void PutCount(uint64_t count) {
    for (; count >= 0x80; count >>= 7) bytes_.push_back(static_cast<char>(count | 0x80));
    bytes_.push_back(static_cast<char>(count));
  }

  template <typename T>
  void Put(const T& value) {
    using packing::kIs;
    if constexpr (requires { this->PutLink(*this, value); }) {
      this->PutLink(*this, value);
    } else if constexpr (std::is_floating_point_v<T>) {
      PutBytes(std::span(&value, 1));
    } else if constexpr (std::is_unsigned_v<T>) {
      PutCount(value);
    } else if constexpr (std::is_signed_v<T>) {
      PutCount(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(int64_t{value} >> 63));
    } else if constexpr (std::is_enum_v<T>) {
      PutCount(static_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, Time>) {
      Put(value.count());
    } else if constexpr (std::is_same_v<T, Value>) {
      PutValue(value);
    } else if constexpr (kIs<T, std::basic_string> || kIs<T, std::vector>) {
      PutList(std::span(value));
    } else if constexpr (kIs<T, std::optional> || kIs<T, Box>) {
      Put(static_cast<bool>(value));
      if (value) Put(*value);
    } else if constexpr (kIs<T, std::variant>) {
      PutCount(value.index());
      std::visit([this](const auto& held) { this->Put(held); }, value);
    } else if constexpr (packing::GlmType<T>) {
      for (int i = 0; i < T::length(); ++i) Put(value[i]);
    } else if constexpr (packing::Array<T>) {
      for (const auto& each : value) Put(each);
    } else {
      const auto members = packing::MembersOf(value);
      PutCount(std::tuple_size_v<decltype(members)>);
      std::apply([this](const auto&... each) -> void { (this->Put(each), ...); }, members);
    }
  }

  template <typename T>
  void PutList(std::span<const T> list) {
    PutCount(list.size());
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, char>) {
      PutBytes(list);
    } else {
      for (const T& each : list) Put(each);
    }
  }

 private:
  template <typename T>
  void PutBytes(std::span<const T> values) {
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  void PutValue(const Value& value) {
    Put(value.type());
    if (value.type() == ValueType::kString) return PutList(std::span(value.text()));
    FloatCount(value.type()) > 0 ? PutBytes(value.floats()) : Put(value.integer());
  }

  std::string bytes_;
};

// It takes any bytes. After the first fault it reads nothing more, and Finish tells of that one.
template <typename Links = NoLinks>
class Unpacker : public Links {
 public:
  template <typename... Arguments>
  explicit Unpacker(std::string_view bytes, Arguments&... links)
      : Links(links...), left_(bytes), room_(kRoomPerByte * bytes.size()) {}

  bool ok() const { return !fault_; }

  void Refuse(std::string why) {
    if (ok()) fault_ = std::move(why);
    left_ = {};
  }

  Status Finish() const {
    if (ok() && left_.empty()) return {};
    return Fail(ErrorCode::kDamaged, "{}", fault_.value_or("there are bytes after its end"));
  }

  uint64_t GetCount(uint64_t most = std::numeric_limits<uint64_t>::max()) {
    uint64_t count = 0;
    for (int shift = 0; shift < 64 && !left_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(left_.front());
      left_.remove_prefix(1);
      count |= uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      if (count <= most) return count;
      break;
    }
    Refuse("a number is out of range, or cut short");
    return 0;
  }

  // Of a list whose items take so much memory.
  size_t GetLength(size_t item_bytes) {
    const size_t length = GetCount(std::min(left_.size(), room_ / item_bytes));
    room_ -= length * item_bytes;
    return length;
  }

  template <typename T>
  T Get() {
    T value{};
    Get(value);
    return value;
  }

  // `value` is as its default constructor left it.
  template <typename T>
  void Get(T& value) {
    using packing::kIs;
    if constexpr (requires { this->GetLink(*this, value); }) {
      this->GetLink(*this, value);
    } else if constexpr (std::is_floating_point_v<T>) {
      GetBytes(std::span(&value, 1));
    } else if constexpr (std::is_unsigned_v<T>) {
      value = static_cast<T>(GetCount(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_signed_v<T>) {
      const uint64_t folded = GetCount(std::numeric_limits<std::make_unsigned_t<T>>::max());
      value = static_cast<T>(folded >> 1 ^ (0 - (folded & 1)));
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(GetCount(static_cast<uint64_t>(LastOf(T{}))));
    } else if constexpr (std::is_same_v<T, Time>) {
      value = Time(Get<Time::rep>());
    } else if constexpr (std::is_same_v<T, Value>) {
      value = GetValue();
    } else if constexpr (kIs<T, std::basic_string> || kIs<T, std::vector>) {
      GetList(value);
    } else if constexpr (kIs<T, std::optional>) {
      value.reset();
      if (Get<bool>()) value = Get<typename T::value_type>();
    } else if constexpr (kIs<T, Box>) {
      if (Get<bool>()) Get(value.Open());
    } else if constexpr (kIs<T, std::variant>) {
      GetAlternative(value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (packing::GlmType<T>) {
      for (int i = 0; i < T::length(); ++i) Get(value[i]);
    } else if constexpr (packing::Array<T>) {
      for (auto& each : value) Get(each);
    } else {
      const auto members = packing::MembersOf(value);
      size_t stored = GetCount(std::tuple_size_v<decltype(members)>);
      const auto get = [&](auto& member) {
        if (stored == 0) return;
        --stored;
        this->Get(member);
      };
      std::apply([&](auto&... each) -> void { (get(each), ...); }, members);
    }
  }

 private:
  // How much larger than its bytes a value may be in memory.
  static constexpr size_t kRoomPerByte = 128;

  template <typename T>
  void GetBytes(std::span<T> values) {
    if (values.size_bytes() > left_.size()) return Refuse("it is cut short");
    left_.copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
    left_.remove_prefix(values.size_bytes());
  }

  template <typename List>
  void GetList(List& list) {
    using T = typename List::value_type;
    list.resize(GetLength(sizeof(T)));
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, char>) {
      GetBytes(std::span<T>(list));
    } else {
      for (T& each : list) Get(each);
    }
  }

  template <typename Variant, size_t... kIndices>
  void GetAlternative(Variant& variant, std::index_sequence<kIndices...> /*all*/) {
    const size_t index = GetCount(sizeof...(kIndices) - 1);
    ((index == kIndices ? Get(variant.template emplace<kIndices>()) : void()), ...);
  }

  Value GetValue() {
    const auto type = Get<ValueType>();
    if (type == ValueType::kString) return Value::Text(Get<std::string>());
    if (FloatCount(type) == 0) return Value::Integer(type, Get<int64_t>());
    std::array<float, 4> room{};
    const std::span<float> floats = std::span(room).first(FloatCount(type));
    GetBytes(floats);
    return Value::Floats(type, floats);
  }

  std::string_view left_;
  size_t room_;
  std::optional<std::string> fault_;
};

template <typename T>
std::string Pack(const T& value) {
  Packer<> packer;
  packer.Put(value);
  return packer.Take();
}

template <typename T>
Result<T> Unpack(std::string_view bytes) {
  Unpacker<> unpacker(bytes);
  T value = unpacker.Get<T>();
  POSED_TRY(unpacker.Finish());
  return value;
}

}  // namespace posed::record
