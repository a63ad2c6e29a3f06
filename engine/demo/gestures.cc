#include "engine/demo/gestures.h"

#include <initializer_list>
#include <utility>

#include "engine/demo/spline.h"

namespace posed::demo {
namespace {

// Frames well outside any take, for a foot that is down already or stays down.
constexpr double kLongAgo = -1000;
constexpr double kNever = 1000;

// A foot in the idle's stance, `ahead` metres from where the take starts.
Footstep Standing(Side side, double ahead = 0) {
  const auto [place, yaw] = kStandingPrint;
  return {.print = {{place.x * Outward(side), 0, place.z + ahead}, yaw * Outward(side)},
          .strike = kLongAgo,
          .flat = kLongAgo + 1,
          .peel = kNever - 1,
          .lift = kNever};
}

Footwork StandingStill() { return {{{Standing(kLeft)}, {Standing(kRight)}}}; }

Footstep Leaving(Footstep step, double peel, double lift, double pitch, double arc = 0) {
  step.peel = peel;
  step.lift = lift;
  step.lift_pitch = pitch;
  step.arc.fill(arc);
  return step;
}

Footstep Landing(Footstep step, double strike, double flat, double pitch) {
  step.strike = strike;
  step.flat = flat;
  step.strike_pitch = pitch;
  return step;
}

// The gestures are offsets from this.
void Stand(Controls& body) {
  body.shift = {0, -0.008, 0};
  body.arms.fill(kHangingArm);
}

// Reads curves at one frame.
auto CurvesAt(double frame) {
  return [frame](std::initializer_list<Key> keys) { return Spline(frame, keys); };
}

constexpr int kIdleFrames = 180;

// Two breaths, while the weight goes to one leg and then the other.
void PerformIdle(double frame, Controls& body) {
  const double phase = frame / kIdleFrames;
  const auto lagging = [](double cycles, double lag) { return Wave(cycles - lag) + Wave(lag); };
  const double weight = 1.1 * Wave(phase) + 0.1 * Wave(3 * phase);  // It dwells on each leg.
  const double breath = Wave(2 * phase);
  Stand(body);
  body.shift += DVec3(0.028 * weight, -0.003 * weight * weight, 0.004 * breath);
  body.hips = {0, 1.5 * weight, 2.5 * weight};
  body.chest = {-1.2 * breath, -lagging(phase, 0.06), -1.2 * lagging(phase, 0.04)};
  body.head = {-0.6 * lagging(2 * phase, 0.08), 3 * lagging(phase, 0.15), 0};
  for (const Side side : kSides) {
    Arm& arm = body.arms[side];
    arm.shrug += 1.2 * breath;
    arm.spread += 1.8 * Outward(side) * lagging(phase, 0.07) - 0.8 * breath;
    arm.swing -= lagging(2 * phase, 0.1);
    arm.elbow += 1.5 * lagging(2 * phase, 0.15);
  }
}

constexpr double kTakeOff = 18;
constexpr double kTouchDown = 32;
constexpr double kTakeOffPitch = 35;

void PerformJump(double frame, Controls& body) {
  const auto curve = CurvesAt(frame);
  constexpr double kGravity = 9.81 / (kFrameRate * kFrameRate);
  constexpr double kLaunch = kGravity * (kTouchDown - kTakeOff) / 2;  // Metres a frame.
  constexpr double kOnTiptoe = 0.04;
  // With these slopes, the cubic between take-off and touch-down is the parabola of free fall.
  const double height = curve({{0, 0},
                               {11, -0.23},
                               {kTakeOff, kOnTiptoe, kLaunch},
                               {kTouchDown, kOnTiptoe, -kLaunch},
                               {38, -0.19},
                               {54, 0}});
  Stand(body);
  body.shift +=
      DVec3(0, height, curve({{0, 0}, {11, -0.1}, {19, 0.01}, {31, 0}, {39, -0.08}, {54, 0}}));
  body.hips.pitch = curve({{0, 0}, {11, 28}, {20, 0}, {31, 5}, {39, 22}, {53, 0}});
  body.chest.pitch = curve({{0, 0}, {11, 42}, {21, -5}, {31, 6}, {40, 34}, {54, 0}});
  body.head.pitch = curve({{0, 0}, {10, 14}, {20, -10}, {32, 6}, {42, 15}, {54, 0}});
  for (Arm& arm : body.arms) {
    arm.swing += curve({{0, 0}, {10, -35}, {21, 125}, {32, 40}, {39, 48}, {50, -4}, {54, 0}});
    arm.spread += curve({{0, 0}, {14, 4}, {23, 14}, {32, 24}, {54, 0}});
    arm.elbow += curve({{0, 0}, {12, -4}, {20, 40}, {31, 18}, {41, 34}, {54, 0}});
    arm.shrug += curve({{12, 0}, {22, 12}, {37, -3}, {54, 0}});
  }

  if (frame <= kTakeOff || frame >= kTouchDown) return;
  // In the air the feet go with the hips: they trail, tuck, and reach for the ground.
  const double tuck =
      curve({{kTakeOff, 0}, {20, -0.015}, {25, 0.1}, {30, -0.012}, {kTouchDown, 0}});
  const double pitch = kTakeOffPitch + curve({{kTakeOff, 0}, {22, 12}, {kTouchDown, 0}});
  for (const Side side : kSides) {
    Foot& foot = body.feet[side] = Planted(Standing(side).print, kTakeOffPitch);
    foot.ankle += DVec3(0, height - kOnTiptoe + tuck, -0.4 * tuck);
    foot.pitch = pitch;
  }
}

// The right hand. Each joint trails the one above it.
void PerformWave(double frame, Controls& body) {
  const auto curve = CurvesAt(frame);
  constexpr double kBeat = 14;  // Frames there and back.
  const double raised = curve({{0, 0}, {15, 1}, {54, 1}, {72, 0}});
  const double waving = curve({{9, 0}, {18, 1}, {48, 1}, {58, 0}});
  const double beat = (frame - 11) / kBeat;
  Stand(body);
  body.shift.x += 0.022 * raised;
  body.hips.roll = 2 * raised;
  body.chest = {-2 * raised, -5 * raised, -4 * raised + 0.5 * waving * Wave(beat + 0.1)};
  body.head = {-3 * raised, -3 * raised, 4 * curve({{4, 0}, {22, 1}, {52, 1}, {72, 0}})};
  body.arms[kLeft].spread += 5 * raised;

  Arm& arm = body.arms[kRight];
  arm.shrug += 10 * raised;
  arm.sweep += 25 * raised;
  arm.spread += 62 * raised + 4 * waving * Wave(beat + 0.08);
  arm.twist += 88 * curve({{1, 0}, {16, 1}, {53, 1}, {70, 0}});
  arm.elbow += curve({{0, 0}, {10, 80}, {17, 70}, {52, 70}, {59, 74}, {72, 0}});
  arm.elbow += 22 * waving * Wave(beat);
  arm.wrist += -14 * raised + 6 * waving * Wave(beat - 0.15);
  arm.grip -= 22 * raised;
}

constexpr double kLunge = 0.45;
constexpr FrameRange kHit{15, 19};

// A forehand cut from high on the right to low on the left. The hips turn first, then the chest,
// the arm and the wrist, as in a whip.
void PerformAttack(double frame, Controls& body) {
  const auto curve = CurvesAt(frame);
  Stand(body);
  body.root.position.z = kLunge * curve({{5, 0}, {17, 0.6}, {25, 0.8}, {38, 1}});
  body.shift += DVec3(curve({{0, 0}, {8, -0.05}, {17, 0.01}, {29, 0.055}, {42, 0}}),
                      curve({{0, 0}, {7, -0.018}, {12, -0.018}, {19, -0.08}, {31, -0.02}, {42, 0}}),
                      curve({{0, 0}, {7, -0.02}, {19, 0.03}, {42, 0}}));
  body.hips.yaw = curve({{0, 0}, {10, -22}, {18, 14}, {24, 15}, {40, 0}});
  body.hips.pitch = curve({{8, 0}, {19, 10}, {40, 0}});
  body.chest.yaw = curve({{0, 0}, {12, -48}, {19, 30}, {23, 36}, {42, 0}});
  body.chest.pitch = curve({{0, 0}, {11, -6}, {20, 20}, {25, 19}, {42, 0}});
  body.chest.roll = curve({{0, 0}, {12, -7}, {21, 7}, {42, 0}});
  body.head.yaw = curve({{0, 0}, {12, -8}, {22, 6}, {42, 0}});
  body.head.pitch = curve({{10, 0}, {22, 8}, {42, 0}});

  Arm& arm = body.arms[kRight];
  arm.shrug += curve({{0, 0}, {12, 12}, {20, 0}});
  arm.reach += curve({{0, 0}, {12, -10}, {19, 16}, {42, 0}});
  arm.spread += curve({{0, 0}, {11, 85}, {14, 88}, {17, 72}, {21, 56}, {27, 48}, {40, 0}});
  arm.sweep += curve({{0, 0}, {5, 15}, {13, -15}, {17, 65}, {21, 98}, {26, 90}, {42, 0}});
  arm.twist += curve({{0, 0}, {13, 95}, {17, 55}, {22, 15}, {32, -5}, {42, 0}});
  arm.elbow += curve({{0, 0}, {9, 80}, {14, 84}, {18, -2}, {24, 16}, {32, 30}, {42, 0}});
  arm.wrist += curve({{0, 0}, {15, -28}, {20, 18}, {42, 0}});
  arm.grip += curve({{0, 0}, {7, 60}, {30, 60}, {42, 0}});

  // The other arm points the way, then pulls back against the cut.
  Arm& guard = body.arms[kLeft];
  guard.swing += curve({{0, 0}, {11, 50}, {20, -28}, {25, -26}, {42, 0}});
  guard.spread += curve({{0, 0}, {11, 24}, {20, 12}, {42, 0}});
  guard.elbow += curve({{0, 0}, {11, 40}, {20, 70}, {26, 62}, {42, 0}});
  guard.grip += curve({{0, 0}, {16, 45}, {30, 45}, {42, 0}});
}

}  // namespace

Take Idle() { return {"idle", kIdleFrames, true, StandingStill(), PerformIdle}; }

Take Jump() {
  Footwork footwork;
  for (const Side side : kSides) {
    footwork[side] = {Leaving(Standing(side), kTakeOff - 5, kTakeOff, kTakeOffPitch),
                      Landing(Standing(side), kTouchDown, kTouchDown + 4, kTakeOffPitch)};
  }
  return {"jump", 54, false, footwork, PerformJump};
}

Take WaveHello() { return {"wave", 72, false, StandingStill(), PerformWave}; }

// The left foot steps into the cut, and the right follows in the recovery.
Take Attack() {
  Footwork footwork;
  footwork[kLeft] = {Leaving(Standing(kLeft), 3, 7, 14, 0.03),
                     Landing(Standing(kLeft, kLunge), kHit.begin, kHit.begin + 3, -14)};
  footwork[kRight] = {Leaving(Standing(kRight), 8, 26, 42, 0.03),
                      Landing(Standing(kRight, kLunge), 36, 40, 8)};
  return {"attack", 42, false, footwork, PerformAttack, kHit};
}

Take Aim(std::string name, double yaw, double pitch) {
  const auto perform = [yaw, pitch](double /*frame*/, Controls& body) {
    Stand(body);
    body.chest = {-0.4 * pitch, 0.6 * yaw};
    body.head = {-pitch, yaw};
  };
  return {std::move(name), 0, true, StandingStill(), perform};
}

}  // namespace posed::demo
