#include "engine/demo/spline.h"

#include <algorithm>
#include <span>

#include "engine/core/trig.h"

namespace posed::demo {
namespace {

double Secant(const Key& from, const Key& to) {
  return (to.value - from.value) / (to.time - from.time);
}

double Slope(std::span<const Key> keys, size_t i) {
  if (keys[i].slope) return *keys[i].slope;
  if (i == 0 || i + 1 == keys.size()) return 0;
  const double before = Secant(keys[i - 1], keys[i]);
  const double after = Secant(keys[i], keys[i + 1]);
  // The harmonic mean is under twice the smaller secant, which keeps both cubics monotone.
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

}  // namespace

double Ease(double u) { return Hermite(0.0, 0.0, 1.0, 0.0, std::clamp(u, 0.0, 1.0)); }

double Wave(double cycles) { return Sin(2 * kPi * cycles); }

double Spline(double time, std::initializer_list<Key> keys) {
  const std::span<const Key> all(keys);
  if (time <= all.front().time) return all.front().value;
  if (time >= all.back().time) return all.back().value;
  const size_t to = std::ranges::upper_bound(all, time, {}, &Key::time) - all.begin();
  const size_t from = to - 1;
  const double length = all[to].time - all[from].time;
  return Hermite(all[from].value, Slope(all, from) * length, all[to].value, Slope(all, to) * length,
                 (time - all[from].time) / length);
}

}  // namespace posed::demo
