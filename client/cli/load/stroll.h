#pragma once

#include <cstdint>

#include "engine/core/dice.h"
#include "posed/client/pose.h"

namespace posed::cli {

// In metres. Each actor has 4 square metres, so the area grows with the crowd.
double PlazaSide(uint32_t actors);

// An endless walk in a square with a corner at the origin: straight on, and bouncing off the sides.
// Walkers that start anywhere stay spread evenly. It turns only between steps, so that one command
// for each step steers it exactly.
class Stroll {
 public:
  // `stride` is the metres in a step. It is cut short where the square has no room for it.
  Stroll(double side, double stride, Dice& dice);

  // After that many steps, which need not be whole, and may be as low as -1.
  client::Vector At(double steps) const { return {x_.At(steps), 0, z_.At(steps)}; }

 private:
  // To and fro over `span` steps.
  struct Axis {
    double low = 0;
    double step = 0;
    double span = 1;
    double start = 0;

    Axis() = default;
    Axis(double side, double length, Dice& dice);
    double At(double steps) const;
  };

  Axis x_;
  Axis z_;
};

}  // namespace posed::cli
