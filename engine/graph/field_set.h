#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/effects.h"

namespace posed {

struct FieldState {
  Value value;
  uint64_t changed = 0;  // The first tick that showed this value.
};

// The values of one actor's fields. Each keeps its value until something writes another.
class FieldSet {
 public:
  FieldSet() = default;  // See POSED_STORED.
  FieldSet(const Skeleton& skeleton, uint64_t tick);

  // In the order of the skeleton's fields.
  std::span<const FieldState> states() const { return states_; }

  // `value` has the field's type.
  void Set(int field, const Value& value, uint64_t tick);

  // Where several clips write a field, its value is their mean by weight; or, if it does not blend,
  // the heaviest's.
  void Write(const Skeleton& skeleton, std::span<const Effects::Writer> writers, uint64_t tick);

  size_t heap_bytes() const { return states_.capacity() * sizeof(FieldState); }
  void Hash(Hasher& hasher) const;

 private:
  std::vector<FieldState> states_;

  POSED_STORED(states_);
};

}  // namespace posed
