#pragma once

#include "engine/core/trig.h"

namespace posed {

// A critically damped spring, read some time after it was let go. Places are measured from where
// it comes to rest.
class Spring {
 public:
  // Let go from standing, it is halfway home after `half_life`, which is above zero.
  Spring(double half_life, double seconds)
      : rate_(kHalfway / half_life),
        seconds_(seconds),
        decay_(rate_ * seconds < kSpent ? Exp(-rate_ * seconds) : 0) {}

  template <typename T>
  T Place(T place, T velocity) const {
    return (place + (velocity + place * rate_) * seconds_) * decay_;
  }

  template <typename T>
  T Velocity(T place, T velocity) const {
    return (velocity - (velocity + place * rate_) * (rate_ * seconds_)) * decay_;
  }

  // The integral of Place.
  template <typename T>
  T Area(T place, T velocity) const {
    return place * ((1 - decay_) / rate_) +
           (velocity + place * rate_) * ((1 - decay_ * (1 + rate_ * seconds_)) / (rate_ * rate_));
  }

 private:
  static constexpr double kHalfway = 1.6783469900166605;  // (1 + x) / e^x is a half.
  static constexpr double kSpent = 50;

  double rate_;
  double seconds_;
  double decay_;
};

}  // namespace posed
