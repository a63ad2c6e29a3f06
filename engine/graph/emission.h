#pragma once

#include <algorithm>
#include <cmath>

#include "engine/asset/animation.h"
#include "engine/pose/gap.h"

namespace posed {

// Ticks want only the present. A cut also wants the two ends of a MovingPose's interval, and a fade
// wants what is to come if nothing more is changed.
enum class Glance : uint8_t { kNow, kFrom, kTo, kLater };

// One recipe being written.
struct Emission {
  RecipeBook& book;
  bool in_place = false;  // Clips are sampled with their root tracks taken out.
  Glance glance = Glance::kNow;
  Time ahead{};  // How far ahead of the present fades are read.
  Time later{};  // The same for clips, under kLater.

  // Under kFrom or kTo: where to sample a clip that is at `time` and moves at `rate`. At the end of
  // a pass the interval lies behind it, so that neither a wrap nor a stop is taken for a velocity.
  Time Place(Time time, Time period, double rate) const {
    const Time travel = Times(MovingPose::kInterval, rate);
    const Time to = std::clamp(time + travel, Time::zero(), period);
    return glance == Glance::kTo ? to : std::clamp(to - travel, Time::zero(), period);
  }

  static Time Times(Time time, double rate) {
    return Time(std::llround(rate * static_cast<double>(time.count())));
  }

  // The caller keeps `animation` alive.
  void Add(const Animation& animation, Time time, float weight) const {
    book.Add(Sample{in_place ? &animation.in_place() : &animation.baked(), SampleTime(time),
                    Weight(weight)});
  }
};

}  // namespace posed
