#pragma once

#include <span>
#include <variant>
#include <vector>

#include "engine/core/hash.h"
#include "engine/core/prefetch.h"
#include "engine/core/result.h"
#include "engine/core/stored.h"
#include "engine/graph/parameter.h"

namespace posed {

// One actor's parameters, in the order of their declarations.
class ParameterSet {
 public:
  ParameterSet() = default;  // See POSED_STORED.
  explicit ParameterSet(std::span<const Parameter> declared);

  // A bool or a trigger is set if this is not zero.
  double operator[](int index) const { return values_[index]; }

  // Fails for a value of the wrong type, or out of range.
  Status Set(int index, const Parameter& declared, std::variant<double, bool> value);

  bool Meet(std::span<const Condition> conditions) const {
    for (const Condition& condition : conditions) {  // NOLINT: all_of unrolls, and these are short.
      if (!condition.Holds(values_[condition.parameter])) return false;
    }
    return true;
  }

  // Clears the triggers among `conditions`.
  void Consume(std::span<const Condition> conditions, std::span<const Parameter> declared);

  // Ages the triggers that nothing took.
  void Expire(std::span<const Parameter> declared, Time step) {
    if (triggered_) ExpireTriggers(declared, step);
  }

  void Prefetch() const { posed::Prefetch(std::span(values_)); }
  size_t heap_bytes() const { return values_.capacity() * sizeof(double); }
  void Hash(Hasher& hasher) const { hasher.AddAll(values_); }

 private:
  void ExpireTriggers(std::span<const Parameter> declared, Time step);

  std::vector<double> values_;  // A trigger holds one more than the flicks it has left.
  bool triggered_ = false;      // Some trigger may be set.

  POSED_STORED(values_, triggered_);
};

}  // namespace posed
