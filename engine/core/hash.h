#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace posed {

// A 64-bit hash of a sequence of values, the same on every little-endian machine. It tells
// versions and states apart, and is no defence against someone who is after a collision.
class Hasher {
 public:
  // `T` must have no padding and hold no address.
  template <typename T>
    requires std::is_trivially_copyable_v<T> && (!std::is_pointer_v<T>)
  Hasher& Add(const T& value) {
    return AddBytes(&value, sizeof value);
  }

  template <typename Range>
  Hasher& AddAll(const Range& values) {
    const std::span span(values);
    return AddBytes(span.data(), span.size_bytes());
  }

  Hasher& AddText(std::string_view text) { return AddAll(text); }

  uint64_t value() const { return value_; }

 private:
  Hasher& AddBytes(const void* data, size_t size);

  uint64_t value_ = 0;
};

}  // namespace posed
