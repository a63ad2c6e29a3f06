// What the edits of keys and of events have in common.

#pragma once

#include <string_view>

#include "engine/asset/clip.h"
#include "engine/asset/limits.h"

namespace posed::edit {

inline bool SameTime(double a, double b) { return static_cast<float>(a) == static_cast<float>(b); }

// `time`, if a clip can have it; or the duration, if that is the same time.
inline Result<double> TimeIn(const Clip& clip, double time) {
  if (!(time >= 0)) return Invalid("{} s is no time in a clip, which starts at 0", time);
  if (time > limits::kClipSeconds) {
    return OverLimit("{} s is past the limit of {} s", time, limits::kClipSeconds);
  }
  return SameTime(time, clip.duration) ? clip.duration : time + 0.0;  // The sum drops a minus zero.
}

// The same, for an edit that does not lengthen the clip.
inline Result<double> TimeWithin(const Clip& clip, double time) {
  time = POSED_TRY(TimeIn(clip, time));
  if (time <= clip.duration) return time;
  return Fail(ErrorCode::kOutOfRange, "{} s is past the end of the clip, at {} s", time,
              clip.duration);
}

// `thing` is a singular.
inline Status CheckIndex(std::string_view thing, size_t index, size_t count) {
  if (index < count) return {};
  if (count == 0)
    return Fail(ErrorCode::kOutOfRange, "there is no {0} {1}: it has no {0}s", thing, index);
  return Fail(ErrorCode::kOutOfRange, "there is no {} {}; the last is {}", thing, index, count - 1);
}

}  // namespace posed::edit
