#pragma once

#include <memory>

#include "engine/matching/database_source.h"

namespace posed::matching {

// A MotionClip cut into frames. Times are on its animation's timeline.
class Stretch {
 public:
  // `clip` is valid, and `step` is the time from one frame to the next.
  Stretch(const MotionClip& clip, Time step);

  const std::shared_ptr<const Animation>& animation() const { return animation_; }
  Time begin() const { return begin_; }
  Time end() const { return end_; }
  Tags tags() const { return tags_; }
  int take() const { return take_; }
  bool loops() const { return loops_; }
  bool whole() const { return begin_ == Time::zero() && end_ == animation_->timeline().period(); }

  // At least one. A loop's end is its beginning, and has no frame of its own.
  int frame_count() const;

  Time TimeOf(int frame) const { return begin_ + frame * step_; }

  // The rest take any time. Outside the stretch a loop goes round, and any other holds its pose.
  int NearestFrame(Time time) const;
  Time Inside(Time time) const;

  // Where the root is, in the animation's model space. Past the end of a stretch that does not loop
  // it keeps its last velocity and facing, or every take would seem to end in a stop.
  Motion RootAt(Time time) const;

 private:
  Motion OnTrack(Time time) const;

  std::shared_ptr<const Animation> animation_;
  Time begin_;
  Time end_;
  Time step_;
  Tags tags_;
  int take_;
  bool loops_;
};

}  // namespace posed::matching
