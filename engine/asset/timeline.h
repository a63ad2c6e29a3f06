// The one conversion from playback time to a place in a clip. Poses, root motion, events and loop
// counters all start from its result.

#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

#include "engine/core/time.h"

namespace posed {

enum class Loop : uint8_t { kOnce, kRepeat, kPingPong };

// Playback time, as whole passes and what is left, so that it never wears out. The boundary between
// two passes belongs to the one nearer the start: a finished clip shows its last pose.
struct Moment {
  int64_t pass = 0;
  Time offset{};  // From 0 to the period.

  auto operator<=>(const Moment&) const = default;
};

struct FramePosition {
  int frame = 0;       // Never the last, so frame + 1 exists unless the pose is held.
  float fraction = 0;  // From 0 to 1.
};

class Timeline {
 public:
  Timeline() = default;
  Timeline(double duration, double frame_rate);

  // Zero when the pose is held.
  Time period() const { return period_; }

  // The last frame and the next pass's first are one moment. If the period is no whole number of
  // frames, the last interval is short.
  int frame_count() const { return frame_count_; }

  Moment Advance(Moment from, Time step, Loop loop) const {
    const Time offset = from.offset + step;
    if (offset > Time::zero() && offset < period_) return {from.pass, offset};
    return Wrap({from.pass, offset}, loop);
  }

  Moment Locate(Time playback, Loop loop) const { return Advance({}, playback, loop); }

  static bool IsReversed(int64_t pass, Loop loop) {
    return loop == Loop::kPingPong && pass % 2 != 0;
  }

  // The time on the clip's own timeline.
  Time TimeAt(Moment moment, Loop loop) const {
    return IsReversed(moment.pass, loop) ? period_ - moment.offset : moment.offset;
  }

  FramePosition FrameAt(Time time) const;
  Time TimeOfFrame(int frame) const;

  // `phase` is from 0 to 1.
  Time TimeOfPhase(double phase) const;

  // The nearest whole frame of the same pass.
  Moment Snap(Moment moment, Loop loop) const;

 private:
  Moment Wrap(Moment moment, Loop loop) const;

  Time period_{};
  Time frame_time_{};
  int frame_count_ = 1;
};

}  // namespace posed
