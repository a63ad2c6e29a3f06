#include "engine/demo/footwork.h"

#include <algorithm>

#include "engine/demo/spline.h"

namespace posed::demo {
namespace {

// Carries on smoothly a little before the strike and after the lift.
Foot Rolling(const Footstep& step, double frame) {
  const double landing = std::max(0.0, (step.flat - frame) / (step.flat - step.strike));
  const double leaving = std::max(0.0, (frame - step.peel) / (step.lift - step.peel));
  return Planted(step.print,
                 step.strike_pitch * landing * landing + step.lift_pitch * leaving * leaving);
}

// How far a rolling foot would move in `frames` at the rate it has at `frame`.
Foot Momentum(const Footstep& step, double frame, double frames) {
  constexpr double kNudge = 0.125;
  const Foot before = Rolling(step, frame - kNudge);
  const Foot after = Rolling(step, frame + kNudge);
  const double scale = frames / (2 * kNudge);
  return {.ankle = (after.ankle - before.ankle) * scale,
          .pitch = (after.pitch - before.pitch) * scale};
}

double ArcHeight(const std::array<double, 4>& arc, double u) {
  const double v = 1 - u;
  return 5 * u * v *
         (arc[0] * v * v * v + 2 * u * v * (arc[1] * v + arc[2] * u) + arc[3] * u * u * u);
}

// Leaves and arrives at the rates of the two rolls. Only the arc adds a push-off and an impact.
Foot Swinging(const Footstep& last, const Footstep& next, double frame) {
  const double frames = next.strike - last.lift;
  const double u = (frame - last.lift) / frames;
  const Foot from = Rolling(last, last.lift);
  const Foot to = Rolling(next, next.strike);
  const Foot leaving = Momentum(last, last.lift, frames);
  const Foot landing = Momentum(next, next.strike, frames);
  return {Hermite(from.ankle, leaving.ankle, to.ankle, landing.ankle, u) +
              DVec3(0, ArcHeight(last.arc, u), 0),
          Hermite(from.yaw, 0.0, to.yaw, 0.0, u),
          Hermite(from.pitch, leaving.pitch, to.pitch, landing.pitch, u)};
}

}  // namespace

Foot Planted(const Placement& print, double pitch) {
  const DVec3 pivot = pitch > 0 ? kBall : kHeel;
  const DVec3 flat(0, kSoleGap - kHeel.y, 0);
  const Placement ankle = print * Placement{flat + pivot - ToRotation({.pitch = pitch}) * pivot};
  return {ankle.position, ankle.yaw, pitch};
}

Foot FootAt(std::span<const Footstep> steps, double frame) {
  const auto next = std::ranges::upper_bound(steps, frame, {}, &Footstep::strike);
  const Footstep& last = *std::prev(next);
  return frame <= last.lift ? Rolling(last, frame) : Swinging(last, *next, frame);
}

}  // namespace posed::demo
