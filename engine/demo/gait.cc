#include "engine/demo/gait.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/demo/spline.h"

namespace posed::demo {
namespace {

// The path's speed as a fraction of the gait's, up to 1.
double Effort(const Gait& gait, const RootPath& path, double frame) {
  const double speed = glm::distance(path(frame - 0.5).position, path(frame + 0.5).position);
  return std::min(speed * kFrameRate / glm::length(gait.velocity), 1.0);
}

template <typename T>
T Mix(T standing, T moving, double effort) {
  return standing + (moving - standing) * effort;
}

Arm Carry(Arm arm, double effort) {
  for (const auto angle : {&Arm::twist, &Arm::spread, &Arm::swing, &Arm::elbow, &Arm::grip}) {
    arm.*angle = Mix(kHangingArm.*angle, arm.*angle, effort);
  }
  return arm;
}

Footstep PlaceStep(const Gait& gait, const RootPath& path, Side side, double strike) {
  Footstep step = gait.step;
  for (double* time : {&step.strike, &step.flat, &step.peel, &step.lift}) *time += strike;
  const double middle = (step.strike + step.lift) / 2;
  const double effort = Effort(gait, path, middle);
  step.print.position =
      Mix(kStandingPrint.position, step.print.position, effort) * DVec3(Outward(side), 1, 1);
  step.print.yaw = Mix(kStandingPrint.yaw, step.print.yaw, effort) * Outward(side);
  step.print = path(middle) * step.print;
  step.strike_pitch *= effort;
  step.lift_pitch *= effort;

  // A foot that is to land flatter comes in lower, and its toes would scuff halfway.
  constexpr double kScuffRoom = 0.06;
  const double flatter = 1 - Effort(gait, path, middle + gait.cycle);
  step.arc[1] += kScuffRoom * flatter;
  step.arc[2] += kScuffRoom * flatter;
  return step;
}

// A foot with nowhere to go stays down, so that a path at rest does not march on the spot.
void Append(Footstep step, std::vector<Footstep>& steps) {
  if (!steps.empty() && steps.back().print == step.print) {
    step.strike = steps.back().strike;
    step.flat = steps.back().flat;
    step.strike_pitch = steps.back().strike_pitch;
    steps.pop_back();
  }
  steps.push_back(step);
}

void MoveBody(const Gait& gait, double phase, double effort, Controls& body) {
  const auto at = [effort](const Sway& sway, double when, double repeats = 1) {
    return effort * sway.amplitude * Wave((when - sway.peak) * repeats + 0.25);
  };
  const double lean = effort * gait.lean;
  const double nod = at({gait.bob.amplitude * 30, gait.bob.peak + 0.3}, phase, 2);
  body.shift = {at(gait.shift, phase), at(gait.bob, phase, 2) - effort * gait.crouch, 0};
  body.hips = {0.7 * lean, at(gait.hips_yaw, phase), at(gait.hips_roll, phase)};
  body.chest = {lean + nod, at(gait.chest_yaw, phase), at(gait.chest_roll, phase)};
  body.head = {0.3 * lean, 0.1 * body.chest.yaw, 0};

  for (const Side side : kSides) {
    const double own_phase = phase + 0.5 * static_cast<int>(side);
    const double swing = at(gait.arm_swing, own_phase);
    Arm& arm = body.arms[side] = Carry(gait.arm, effort);
    arm.swing += swing;
    arm.reach += 0.15 * swing;
    arm.twist -= 0.2 * swing;  // The leading hand comes in towards the middle.
    arm.elbow += at(gait.elbow, own_phase);
    arm.wrist += 0.15 * at(gait.arm_swing, own_phase - 0.15);
  }
}

}  // namespace

Gait Walk() {
  return {.velocity = {0, 0, 1.4},
          .cycle = 30,
          .step = {.print = {{0.07, 0, -0.115}, 5},
                   .flat = 4,
                   .peel = 8,
                   .lift = 18,
                   .strike_pitch = -18,
                   .lift_pitch = 63,
                   .arc = {0.05, 0.01, 0, 0.03}},
          .crouch = 0.026,
          .lean = 3,
          .bob = {0.015, 0.28},
          .shift = {0.02, 0.3},
          .hips_yaw = {6, 0.5},
          .hips_roll = {3, 0.16},
          .chest_yaw = {5, 0.02},
          .chest_roll = {1, 0.7},
          .arm = {.spread = 7, .swing = -2, .elbow = 24, .wrist = 4, .grip = 25},
          .arm_swing = {19, 0.53},
          .elbow = {12, 0.59}};
}

Gait Run() {
  return {.velocity = {0, 0, 3.8},
          .cycle = 22,
          .step = {.print = {{0.055, 0, -0.125}, 4},
                   .flat = 1.5,
                   .peel = 2,
                   .lift = 6,
                   .strike_pitch = -7,
                   .lift_pitch = 48,
                   .arc = {0.22, 0.48, 0.1, 0.08}},
          .crouch = 0.063,
          .lean = 10,
          .bob = {0.03, 0.375},
          .shift = {0.01, 0.15},
          .hips_yaw = {6, 0.42},
          .hips_roll = {3, 0.12},
          .chest_yaw = {12, 0.89},
          .chest_roll = {1.5, 0.65},
          .arm = {.twist = -2, .spread = 13, .swing = -6, .elbow = 92, .grip = 70},
          .arm_swing = {34, 0.4},
          .elbow = {14, 0.46}};
}

// The toes reach back and land first, and the heel is the last to leave.
Gait WalkBack() {
  return {.velocity = {0, 0, -1},
          .cycle = 32,
          .step = {.print = {{0.085, 0, -0.07}, 5},
                   .flat = 8,
                   .peel = 14,
                   .lift = 20,
                   .strike_pitch = 30,
                   .lift_pitch = -14,
                   .arc = {0.04, 0.04, 0.06, 0.04}},
          .crouch = 0.027,
          .lean = 4,
          .bob = {0.013, 0.32},
          .shift = {0.022, 0.32},
          .hips_yaw = {5, 0.04},
          .hips_roll = {2.5, 0.25},
          .chest_yaw = {3, 0.56},
          .chest_roll = {1, 0.75},
          .arm = {.spread = 8, .elbow = 26, .wrist = 4, .grip = 25},
          .arm_swing = {12, 0.08},
          .elbow = {7, 0.14}};
}

// One foot steps out and the other closes. The prints are far enough apart that they never meet.
Gait SideStep(Side towards) {
  const double closed = towards == kLeft ? 0.5 : 0;  // When the trailing foot lands.
  return {.velocity = {0.6 * Outward(towards), 0, 0},
          .cycle = 24,
          .step = {.print = {{0.2, 0, -0.03}, 6},
                   .flat = 4,
                   .peel = 9,
                   .lift = 14,
                   .strike_pitch = 12,
                   .lift_pitch = 16,
                   .arc = {0.04, 0.055, 0.04, 0.016}},
          .crouch = 0.036,
          .lean = 5,
          .bob = {0.008, 0.3},
          .shift = {0.04, 0.29},
          .hips_yaw = {2, closed},
          .hips_roll = {2.5, 0.79},
          .chest_yaw = {1.5, closed + 0.55},
          .chest_roll = {1.5, 0.85},
          .arm = {.spread = 13, .swing = 3, .elbow = 32, .wrist = 4, .grip = 25},
          .arm_swing = {4, 0.4},
          .elbow = {4, 0.46}};
}

Take FollowPath(std::string name, const Gait& gait, RootPath path, int frames) {
  Take take{std::move(name), frames};
  for (const Side side : kSides) {
    const int first = side == kLeft ? 0 : -gait.cycle / 2;
    for (int strike = first; strike < frames + gait.cycle; strike += gait.cycle) {
      Append(PlaceStep(gait, path, side, strike), take.footwork[side]);
    }
  }
  take.perform = [gait, path = std::move(path)](double frame, Controls& body) {
    body.root = path(frame);
    MoveBody(gait, frame / gait.cycle, Effort(gait, path, frame), body);
  };
  return take;
}

Take Cycle(std::string name, const Gait& gait) {
  const auto line = [velocity = gait.velocity](double frame) {
    return Placement{velocity * (frame / kFrameRate)};
  };
  Take take = FollowPath(std::move(name), gait, line, gait.cycle);
  take.loops = true;
  return take;
}

}  // namespace posed::demo
