// A fixed series of intents, and how well a matching actor follows it.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/core/math.h"

namespace posed::cli {

// Metres a second.
struct Paces {
  double walk = 1.3;
  double run = 3;
  double side_step = 0.6;
};

struct Leg {
  std::string name;
  double seconds = 0;
  DVec3 velocity{0};
  DVec3 facing = kAxisZ;  // Of unit length.
};

// Stand, start, walk, turns, run, reversal, side step, stop.
std::vector<Leg> MakeCourse(const Paces& paces);

// The actor after one tick.
struct CourseReading {
  struct Foot {
    bool planted = false;
    double clip_slide = 0;
    std::vector<DVec3> joints;
  };

  size_t leg = 0;
  double time_in_leg = 0;
  DVec3 position{0};
  DVec3 facing = kAxisZ;
  bool switched = false;  // On this tick.
  std::vector<Foot> feet{};
};

// Each error is a mean over the ticks from kGrace after a change of intent until the next.
struct Errors {
  static constexpr double kGrace = 1;

  double speed = 0;     // Metres a second.
  double velocity = 0;  // The same, counting its direction.
  double facing = 0;    // Degrees.
};

struct CourseScore {
  Errors overall;
  std::vector<Errors> legs;
  int switches = 0;
  // The most that the root's velocity changes in one tick, in metres a second.
  double jolt_at_switches = 0;
  double jolt_elsewhere = 0;
  // The mean speed of planted feet, and that in the same frames of the clips. Nothing without feet.
  std::optional<double> foot_slide;
  std::optional<double> clip_foot_slide;
  double final_drift = 0;  // Metres travelled in the last kRestSeconds.

  static constexpr double kRestSeconds = 3;
};

// The readings are `step` seconds apart, and cover the course.
CourseScore Judge(std::span<const Leg> legs, std::span<const CourseReading> readings, double step);

}  // namespace posed::cli
