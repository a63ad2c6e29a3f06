#pragma once

#include <algorithm>

#include "engine/core/hash.h"
#include "engine/core/stored.h"
#include "engine/core/time.h"

namespace posed {

// A number that moves in a straight line to a target, and stays there.
class Ramp {
 public:
  Ramp() = default;
  explicit Ramp(float value) : from_(value), to_(value) {}

  float target() const { return to_; }
  bool arrived() const { return left_ == Time::zero(); }

  // Whether it has just set out on a move of that length.
  bool Begins(Time duration) const {
    return !arrived() && left_ == duration && duration_ == duration;
  }

  float value(Time ahead = {}) const {
    if (left_ <= ahead) return to_;
    const double part_left =
        static_cast<double>((left_ - ahead).count()) / static_cast<double>(duration_.count());
    return to_ + (from_ - to_) * static_cast<float>(part_left);
  }

  // Sets out from the present value.
  void MoveTo(float target, Time duration) {
    from_ = value();
    to_ = target;
    left_ = duration_ = duration;
  }

  // The same, but a fade to that target that is under way runs on.
  void HeadFor(float target, Time duration) {
    if (target != to_ || duration == Time::zero()) MoveTo(target, duration);
  }

  void Advance(Time step) { left_ -= std::min(left_, step); }

  void Hash(Hasher& hasher) const { hasher.Add(from_).Add(to_).Add(left_).Add(duration_); }

 private:
  float from_ = 0;
  float to_ = 0;
  Time left_{};
  Time duration_{};

  POSED_STORED(from_, to_, left_, duration_);
};

}  // namespace posed
