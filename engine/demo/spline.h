// The curves that the mannequin is animated with.

#pragma once

#include <initializer_list>
#include <optional>

namespace posed::demo {

// The cubic between two values, at `u` in [0, 1]. Slopes are per unit of `u`.
template <typename T>
T Hermite(T from, T from_slope, T to, T to_slope, double u) {
  const double v = 1 - u;
  return from + (to - from) * (u * u * (3 - 2 * u)) + (from_slope * v - to_slope * u) * (u * v);
}

// From 0 to 1, starting and ending at rest. `u` is clamped to [0, 1].
double Ease(double u);

// A sine with a period of one.
double Wave(double cycles);

struct Key {
  double time = 0;
  double value = 0;
  std::optional<double> slope{};  // By default one that never overshoots, and flat at either end.
};

// A smooth curve through keys in time order. It holds the first and last value outside them.
double Spline(double time, std::initializer_list<Key> keys);

}  // namespace posed::demo
