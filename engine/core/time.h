#pragma once

#include <chrono>
#include <cstdint>

#include "engine/core/stored.h"

namespace posed {

// Time is a whole number of flicks, so it adds up without drift. A flick divides the frame time
// of every common film, video and tick rate.
using Time = std::chrono::duration<int64_t, std::ratio<1, 705'600'000>>;

inline constexpr Time kSecond = std::chrono::seconds(1);

// The most that FromSeconds takes: about thirty years.
inline constexpr double kMaxSeconds = 1e9;

constexpr double ToSeconds(Time time) {
  return static_cast<double>(time.count()) / static_cast<double>(kSecond.count());
}

// The nearest time. Files store times as floats, in which 0.3 s lies just after tick 18 of 60, so
// a value that is a float becomes the whole frame or millisecond that the float stands for.
Time FromSeconds(double seconds);

// A playback rate in millionths, so that decimal rates are exact.
class Speed {
 public:
  static constexpr int64_t kUnit = 1'000'000;
  static constexpr double kMax = 1000;

  constexpr Speed() = default;

  // `factor` is clamped to [-kMax, kMax], and must not be NaN.
  explicit Speed(double factor);

  double factor() const { return static_cast<double>(millionths_) / kUnit; }
  bool backwards() const { return millionths_ < 0; }

  // `elapsed` times this speed. `carry` keeps the part under a flick from call to call, so the
  // total does not depend on how time is cut into steps.
  Time Scale(Time elapsed, int32_t& carry) const {
    if (millionths_ == kUnit) return elapsed;
    const int64_t fine = elapsed.count() % kUnit * millionths_ + carry;
    carry = static_cast<int32_t>((fine % kUnit + kUnit) % kUnit);
    return Time(elapsed.count() / kUnit * millionths_ + (fine - carry) / kUnit);
  }

  friend Speed operator*(Speed a, Speed b) {
    return a.millionths_ == kUnit ? b : Speed(a.factor() * b.factor());
  }
  bool operator==(const Speed&) const = default;

 private:
  int32_t millionths_ = kUnit;

  POSED_STORED(millionths_);
};

}  // namespace posed
