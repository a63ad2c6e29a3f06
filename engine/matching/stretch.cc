#include "engine/matching/stretch.h"

#include <algorithm>

namespace posed::matching {
namespace {

// The last velocity is the mean over this long, since hips sway within a step.
constexpr Time kRunOut = kSecond / 4;

Time TimeIn(const Animation& animation, double seconds) {
  return std::min(FromSeconds(seconds), animation.timeline().period());
}

}  // namespace

Stretch::Stretch(const MotionClip& clip, Time step)
    : animation_(clip.animation),
      begin_(TimeIn(*animation_, clip.begin)),
      end_(std::max(begin_, TimeIn(*animation_, clip.end.value_or(kMaxSeconds)))),
      step_(step),
      tags_(clip.tags),
      take_(clip.take),
      loops_(clip.loops) {}

int Stretch::frame_count() const {
  const Time length = end_ - begin_;
  return static_cast<int>(loops_ ? std::max<int64_t>((length + step_ / 2) / step_, 1)
                                 : length / step_ + 1);
}

int Stretch::NearestFrame(Time time) const {
  const auto frame = static_cast<int>((Inside(time) - begin_ + step_ / 2) / step_);
  if (frame < frame_count()) return frame;
  return loops_ ? 0 : frame_count() - 1;
}

Time Stretch::Inside(Time time) const {
  const Time length = end_ - begin_;
  if (!loops_ || length == Time::zero()) return std::clamp(time, begin_, end_);
  return begin_ + ((time - begin_) % length + length) % length;
}

Motion Stretch::RootAt(Time time) const {
  const Time inside = Inside(time);
  Motion root = OnTrack(inside);
  if (time == inside || begin_ == end_) return root;
  if (loops_) {
    const int64_t passes = (time - inside) / (end_ - begin_);
    const Motion start = OnTrack(begin_);
    const Motion pass = Between(start, OnTrack(end_));
    return start * Repeated(passes < 0 ? Inverse(pass) : pass, std::abs(passes)) *
           Between(start, root);
  }
  if (time > end_) {
    const Time span = std::min(kRunOut, end_ - begin_);
    root.translation += (root.translation - OnTrack(end_ - span).translation) *
                        (ToSeconds(time - end_) / ToSeconds(span));
  }
  return root;
}

Motion Stretch::OnTrack(Time time) const {
  const RootTrack* track = animation_->root_track();
  return track != nullptr ? track->At(time) : Motion{};
}

}  // namespace posed::matching
