#include "engine/asset/root_track.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace posed {
namespace {

// Exporters leave this much noise in a root that stands still.
constexpr double kStill = 1e-5;

// Keys are mostly even, so a guess spares the search.
size_t FirstAfter(std::span<const double> times, double seconds) {
  if (seconds >= 0 && seconds < times.back()) {
    const auto guess =
        static_cast<size_t>(seconds / times.back() * static_cast<double>(times.size() - 1));
    if (guess + 1 < times.size() && times[guess] <= seconds && seconds < times[guess + 1])
      return guess + 1;
  }
  return std::ranges::upper_bound(times, seconds) - times.begin();
}

}  // namespace

RootTrack::RootTrack(std::vector<double> times, std::vector<Motion> keys)
    : times_(std::move(times)), keys_(std::move(keys)) {
  const Motion first = keys_.front();
  const auto is_still = [&](const Motion& key) {
    return glm::length(key.translation - first.translation) < kStill &&
           std::abs(key.yaw - first.yaw) < kStill;
  };
  if (std::ranges::all_of(keys_, is_still)) {
    times_ = std::vector<double>(1);
    keys_ = std::vector{first};
  }
}

Motion RootTrack::At(Time time) const {
  const double seconds = ToSeconds(time);
  const size_t next = FirstAfter(times_, seconds);
  if (next == 0) return keys_.front();
  if (next == times_.size()) return keys_.back();
  const Motion& a = keys_[next - 1];
  const Motion& b = keys_[next];
  const double t = (seconds - times_[next - 1]) / (times_[next] - times_[next - 1]);
  return {a.translation + (b.translation - a.translation) * t, a.yaw + (b.yaw - a.yaw) * t};
}

Motion RootTrack::Delta(const Timeline& timeline, Moment from, Moment to, Loop loop) const {
  if (!moves()) return {};
  // A ping-pong retraces its own steps, so its passes cancel.
  if (from.pass == to.pass || loop != Loop::kRepeat) {
    return Between(At(timeline.TimeAt(from, loop)), At(timeline.TimeAt(to, loop)));
  }
  if (to < from) return Inverse(Delta(timeline, to, from, loop));
  const Motion start = At({});
  const Motion end = At(timeline.period());
  return Between(At(from.offset), end) * Repeated(Between(start, end), to.pass - from.pass - 1) *
         Between(start, At(to.offset));
}

}  // namespace posed
