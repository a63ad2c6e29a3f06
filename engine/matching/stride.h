#pragma once

#include <utility>

#include <glm/ext/vector_double4.hpp>

#include "engine/core/hash.h"
#include "engine/core/motion.h"
#include "engine/core/stored.h"
#include "engine/matching/tuning.h"

namespace posed::matching {

// A matcher's root motion. It is that of the clip, but its velocity is inertialized as the joints'
// is, it is steered towards the intent, and it is exactly nothing while the actor stands. Rates are
// Motions of one second.
class Stride {
 public:
  // The next step's velocity is still `rate`, whatever the clip's.
  void Begin(const Motion& rate);
  void Cut() { cut_ |= !resting_; }

  // At rest, it heeds only the intent. This has it look at the clip again.
  void Wake() { cut_ |= std::exchange(resting_, false); }

  // Where the intent and the clip will each have taken the root, at one time ahead.
  struct Outlook {
    Motion wanted;
    Motion coming;
  };

  // Pace goes by the near future, or a clip that is about to stop would be hurried.
  void Aim(const Outlook& near, const Outlook& far, float rig_size, const Tuning& tuning);

  // Whether it is at rest, and `wanted` would leave it so.
  bool Stays(const Motion& wanted, float rig_size, const Tuning& tuning) const;

  // The rate, from the clip's motion over `step`. `speed` is that of its state.
  Motion Advance(const Motion& played, Time step, double speed, const Tuning& tuning);

  // How fast the clip should play.
  double pace() const { return pace_; }
  bool resting() const { return resting_; }

  void Hash(Hasher& hasher) const;

 private:
  using Rate = glm::dvec4;  // A velocity, and then that of the yaw.

  Rate rate_{0};  // Of the last step.
  Rate gap_{0};   // What is left of what cuts took from it.
  Rate gap_velocity_{0};
  Time since_cut_{};
  double turn_left_ = 0;  // What the clip will not turn by itself.
  double turn_rate_ = 0;
  double pace_goal_ = 1;
  double pace_ = 1;
  bool cut_ = false;
  bool resting_ = false;

  POSED_STORED(rate_, gap_, gap_velocity_, since_cut_, turn_left_, turn_rate_, pace_goal_, pace_,
               cut_, resting_);
};

}  // namespace posed::matching
