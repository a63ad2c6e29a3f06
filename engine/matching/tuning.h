#pragma once

#include "engine/core/time.h"
#include "engine/core/trig.h"

namespace posed::matching {

// How actors use a database. docs/matching.md explains each setting.
struct Tuning {
  Time interval = kSecond / 10;  // Between searches.
  float margin = 0.5F;           // What a switch must save in cost.
  Time settle_time = kSecond / 2;
  double velocity_half_life = 0.25;  // Seconds.
  double facing_half_life = 0.25;
  double turn_rate = Radians(90);  // The most that steering adds to a clip's own turning, a second.
  double pace = 0.15;              // How much faster or slower than it was made a clip may play.
};

}  // namespace posed::matching
