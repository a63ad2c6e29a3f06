#pragma once

#include <cstdint>
#include <string>

#include "engine/asset/graph_terms.h"
#include "engine/core/time.h"

namespace posed {

inline constexpr int kNoParameter = -1;

// A value that the game sets, and that transitions, speeds, blend spaces and layers read.
struct Parameter {
  using Type = ParameterType;

  // The largest magnitude of a float. An int has 32 bits.
  static constexpr double kMax = 1e9;

  std::string name;
  Type type = Type::kFloat;
  double initial = 0;  // A bool is 0 or 1.
  Time lifetime{};     // How long a trigger waits to be taken, after the tick that shows it.
};

// A bool or a trigger is tested as being unequal, or equal, to 0.
struct Condition {
  using Test = Comparison;

  int parameter = 0;
  Test test = Test::kUnequal;
  double value = 0;

  bool Holds(double actual) const {
    if (actual < value)
      return test == Test::kLess || test == Test::kAtMost || test == Test::kUnequal;
    if (actual > value)
      return test == Test::kGreater || test == Test::kAtLeast || test == Test::kUnequal;
    return test == Test::kEqual || test == Test::kAtMost || test == Test::kAtLeast;
  }
};

}  // namespace posed
