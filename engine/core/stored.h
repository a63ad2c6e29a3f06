#pragma once

#include <tuple>

// Lists a class's members for snapshots, in the order of the stored format. So a new member goes at
// the end, and keeps its default when an older snapshot is read. The class needs a default
// constructor, whose result is good for nothing but being restored into.
#define POSED_STORED(...)                                      \
  friend struct ::posed::Stored;                               \
  auto StoredMembers() { return std::tie(__VA_ARGS__); }       \
  auto StoredMembers() const { return std::tie(__VA_ARGS__); } \
  static_assert(true)

namespace posed {

// How engine/record reaches them.
struct Stored {
  template <typename T>
  static auto Members(T& object) -> decltype(object.StoredMembers()) {
    return object.StoredMembers();
  }
};

}  // namespace posed
