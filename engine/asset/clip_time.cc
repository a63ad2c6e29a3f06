#include "engine/asset/clip_time.h"

#include <algorithm>
#include <cmath>

#include "engine/core/text.h"

namespace posed {
namespace {

// People round a clip's length to the millisecond.
constexpr double kEndSlack = 1e-3;

}  // namespace

Result<double> SecondsInto(const Clip& clip, const ClipTime& time) {
  if (time.unit == ClipTime::Unit::kEnd) return clip.duration;
  double seconds = time.count;
  if (time.unit == ClipTime::Unit::kFrames && time.count != 0) {
    seconds = clip.frame_rate > 0 ? time.count / clip.frame_rate : HUGE_VAL;
  }
  if (!(seconds >= 0 && seconds <= clip.duration + kEndSlack)) {
    return Invalid("{} lies outside clip {}, which runs from 0 to {:g} s, or to frame {:g}",
                   Quoted(time.text), Quoted(clip.name), clip.duration,
                   clip.duration * clip.frame_rate);
  }
  return std::min(seconds, clip.duration);
}

}  // namespace posed
