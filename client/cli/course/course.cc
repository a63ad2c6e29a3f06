#include "client/cli/course/course.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/motion.h"
#include "engine/core/trig.h"

namespace posed::cli {
namespace {

DVec3 Level(DVec3 vector) { return {vector.x, 0, vector.z}; }

class MeanErrors {
 public:
  void Add(const Leg& leg, DVec3 velocity, DVec3 facing) {
    sum_.speed += std::abs(glm::length(velocity) - glm::length(leg.velocity));
    sum_.velocity += glm::distance(velocity, leg.velocity);
    sum_.facing += Degrees(Acos(glm::dot(facing, leg.facing)));
    ++count_;
  }

  Errors mean() const {
    const double count = std::max(count_, 1);
    return {sum_.speed / count, sum_.velocity / count, sum_.facing / count};
  }

 private:
  Errors sum_;
  int count_ = 0;
};

// A foot that rolls has one joint that stays.
double Slide(const CourseReading::Foot& before, const CourseReading::Foot& after) {
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < std::min(before.joints.size(), after.joints.size()); ++i) {
    least = std::min(least, glm::length(Level(after.joints[i] - before.joints[i])));
  }
  return least;
}

void JudgeFeet(std::span<const CourseReading> readings, double step, CourseScore& score) {
  double shown = 0;
  double captured = 0;
  int count = 0;
  for (size_t tick = 1; tick < readings.size(); ++tick) {
    const std::vector<CourseReading::Foot>& before = readings[tick - 1].feet;
    const std::vector<CourseReading::Foot>& after = readings[tick].feet;
    for (size_t foot = 0; foot < std::min(before.size(), after.size()); ++foot) {
      if (!before[foot].planted || !after[foot].planted) continue;
      shown += Slide(before[foot], after[foot]) / step;
      captured += after[foot].clip_slide;
      ++count;
    }
  }
  if (count == 0) return;
  score.foot_slide = shown / count;
  score.clip_foot_slide = captured / count;
}

}  // namespace

std::vector<Leg> MakeCourse(const Paces& paces) {
  // Headings are degrees to the left of +Z.
  const auto toward = [](double heading) { return Turned(kAxisZ, Radians(heading)); };
  const auto ahead = [&](const char* name, double seconds, double speed, double heading) {
    return Leg{name, seconds, toward(heading) * speed, toward(heading)};
  };
  return {ahead("stand", 2, 0, 0),
          ahead("start and walk", 5, paces.walk, 0),
          ahead("turn left 90", 4, paces.walk, 90),
          ahead("turn right 45", 4, paces.walk, 45),
          ahead("turn right 135", 4, paces.walk, -90),
          ahead("run", 4, paces.run, -90),
          ahead("run, turn left 90", 3, paces.run, 0),
          ahead("reverse", 5, paces.run, 180),
          ahead("slow to a walk", 3, paces.walk, 180),
          {"side step", 5, toward(270) * paces.side_step, toward(180)},
          ahead("stop", 6, 0, 180)};
}

CourseScore Judge(std::span<const Leg> legs, std::span<const CourseReading> readings, double step) {
  CourseScore score;
  MeanErrors overall;
  std::vector<MeanErrors> by_leg(legs.size());
  DVec3 last_velocity(0);
  for (size_t tick = 1; tick < readings.size(); ++tick) {
    const CourseReading& now = readings[tick];
    const DVec3 velocity = Level(now.position - readings[tick - 1].position) / step;
    if (now.time_in_leg >= Errors::kGrace) {
      overall.Add(legs[now.leg], velocity, now.facing);
      by_leg[now.leg].Add(legs[now.leg], velocity, now.facing);
    }
    double& jolt = now.switched ? score.jolt_at_switches : score.jolt_elsewhere;
    jolt = std::max(jolt, glm::distance(velocity, last_velocity));
    last_velocity = velocity;
    score.switches += now.switched ? 1 : 0;
    if (static_cast<double>(readings.size() - tick) * step <= CourseScore::kRestSeconds) {
      score.final_drift += glm::length(velocity) * step;
    }
  }
  score.overall = overall.mean();
  for (const MeanErrors& leg : by_leg) score.legs.push_back(leg.mean());
  JudgeFeet(readings, step, score);
  return score;
}

}  // namespace posed::cli
