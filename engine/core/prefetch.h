#pragma once

#include <cstddef>
#include <span>

namespace posed {

// Asks for memory that is about to be read and written.
template <typename T>
inline void Prefetch(std::span<const T> items) {
  constexpr size_t kLine = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t at = 0; at < bytes.size(); at += kLine) __builtin_prefetch(&bytes[at], 1);
  if (!bytes.empty()) __builtin_prefetch(&bytes.back(), 1);
  asm volatile("");  // GCC drops calls to a function that does nothing but prefetch.
}

}  // namespace posed
