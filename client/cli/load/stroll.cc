#include "client/cli/load/stroll.h"

#include <algorithm>
#include <cmath>

#include "engine/core/trig.h"

namespace posed::cli {
namespace {

constexpr double kSquareMetresPerStroller = 4;
constexpr double kLongestSpan = 1e6;  // Steps, for a walk that runs almost along the other axis.

}  // namespace

double PlazaSide(uint32_t actors) { return std::sqrt(kSquareMetresPerStroller * actors); }

Stroll::Stroll(double side, double stride, Dice& dice) {
  const double heading = dice.Between(0, kPi / 2);
  x_ = Axis(side, stride * Sin(heading), dice);
  z_ = Axis(side, stride * Cos(heading), dice);
}

Stroll::Axis::Axis(double side, double length, Dice& dice)
    : step(std::clamp(length, side / kLongestSpan, side)), span(std::floor(side / step)) {
  low = dice.Between(0, side - span * step);
  start = std::floor(dice.Between(0, 2 * span));
}

double Stroll::Axis::At(double steps) const {
  const double along = std::fmod(start + steps + 2 * span, 2 * span);
  return low + step * (span - std::abs(along - span));
}

}  // namespace posed::cli
