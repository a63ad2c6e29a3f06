// Where a foot is at any moment, given the steps it takes. Times are in frames.

#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/demo/body.h"

namespace posed::demo {

// Between two linear keys a fast leg moves on an arc, which dips below both. Footprints lie this
// far above the ground to make room for it.
inline constexpr double kSoleGap = 0.0015;

// One stay on the ground. The foot lands tilted, rolls flat, and tilts again to leave. It pivots
// on the ball at a positive pitch and on the heel at a negative one, so it never slides.
struct Footstep {
  Placement print{};  // Under the ankle of the flat foot.
  double strike = 0;  // These four increase strictly.
  double flat = 0;
  double peel = 0;
  double lift = 0;
  double strike_pitch = 0;
  double lift_pitch = 0;

  // What the ankle gains in height on the way to the next step: the inner control points of a
  // Bezier curve that starts and ends at zero.
  std::array<double, 4> arc{};
};

// The steps of each foot, in time order.
using Footwork = std::array<std::vector<Footstep>, 2>;

// A foot on its print, tilted by `pitch`.
Foot Planted(const Placement& print, double pitch = 0);

// `frame` lies between the first strike and the last lift.
Foot FootAt(std::span<const Footstep> steps, double frame);

}  // namespace posed::demo
