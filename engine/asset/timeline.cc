#include "engine/asset/timeline.h"

#include <cmath>

namespace posed {
namespace {

// Anything shorter is one pose. With this, no speed overflows the count of passes in centuries.
constexpr double kShortestPeriod = 1e-6;

}  // namespace

Timeline::Timeline(double duration, double frame_rate) {
  if (duration < kShortestPeriod || frame_rate == 0) return;
  period_ = FromSeconds(duration);
  frame_time_ = FromSeconds(std::min(1 / frame_rate, duration));
  const double intervals = ToSeconds(period_) / ToSeconds(frame_time_);
  // The slack keeps rounding in the duration or the rate from adding a sliver of a frame.
  frame_count_ = 1 + std::max(1, static_cast<int>(std::ceil(intervals - 0.01)));
}

Moment Timeline::Wrap(Moment moment, Loop loop) const {
  if (period_ == Time::zero()) return {};
  if (loop == Loop::kOnce) return {0, std::clamp(moment.offset, Time::zero(), period_)};
  // Mostly it is one pass on, and that needs no division.
  if (moment.pass >= 0 && moment.offset > period_ && moment.offset <= 2 * period_) {
    return {moment.pass + 1, moment.offset - period_};
  }
  moment = {moment.pass + moment.offset / period_, moment.offset % period_};
  const bool on_boundary = moment.offset == Time::zero() && moment.pass > 0;
  if (moment.offset < Time::zero() || on_boundary)
    return {moment.pass - 1, moment.offset + period_};
  return moment;
}

Time Timeline::TimeOfFrame(int frame) const {
  return frame >= frame_count_ - 1 ? period_ : frame * frame_time_;
}

Time Timeline::TimeOfPhase(double phase) const {
  return Time(std::llround(phase * static_cast<double>(period_.count())));
}

FramePosition Timeline::FrameAt(Time time) const {
  if (period_ == Time::zero()) return {};
  const auto frame = static_cast<int>(std::min<int64_t>(time / frame_time_, frame_count_ - 2));
  const Time start = TimeOfFrame(frame);
  return {frame,
          static_cast<float>(ToSeconds(time - start) / ToSeconds(TimeOfFrame(frame + 1) - start))};
}

Moment Timeline::Snap(Moment moment, Loop loop) const {
  const FramePosition at = FrameAt(TimeAt(moment, loop));
  const Time time = TimeOfFrame(at.frame + (at.fraction >= 0.5F ? 1 : 0));
  return {moment.pass, TimeAt({moment.pass, time}, loop)};
}

}  // namespace posed
