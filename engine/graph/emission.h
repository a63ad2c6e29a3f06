#pragma once

#include <algorithm>
#include <cmath>

#include "engine/asset/animation.h"
#include "engine/pose/gap.h"

namespace posed {

// Which of the three recipes of a MovingPose is wanted. Ticks want only the first.
enum class Glance : uint8_t { kNow, kFrom, kTo };

// One recipe being written.
struct Emission {
  RecipeBook& book;
  bool in_place = false;  // Clips are sampled with their root tracks taken out.
  Glance glance = Glance::kNow;

  // How far ahead of the present fades are read.
  Time ahead() const { return glance == Glance::kTo ? MovingPose::kInterval : Time::zero(); }

  // Where to sample a clip that is at `time` and moves at `rate`. At the end of a pass the interval
  // lies behind it, so that neither a wrap nor a stop is mistaken for a velocity.
  Time Place(Time time, Time period, double rate) const {
    if (glance == Glance::kNow) return time;
    const Time travel(std::llround(rate * static_cast<double>(MovingPose::kInterval.count())));
    const Time to = std::clamp(time + travel, Time::zero(), period);
    return glance == Glance::kTo ? to : std::clamp(to - travel, Time::zero(), period);
  }

  // The caller keeps `animation` alive.
  void Add(const Animation& animation, Time time, float weight) const {
    book.Add(Sample{in_place ? &animation.in_place() : &animation.baked(), SampleTime(time),
                    Weight(weight)});
  }
};

}  // namespace posed
