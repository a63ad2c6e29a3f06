#include "client/lib/timing.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace posed::client {

void ClockSync::Add(double sent, double received, double world_time, double now) {
  const Sample fresh{received - sent, world_time - (sent + received) / 2};
  from_ = samples_.empty() ? fresh.offset : OffsetAt(now);
  since_ = now;

  // Each offset is right to within half its round trip. Where two cannot both be, the world's clock
  // has slipped, as an overloaded one does, and the older is out of date.
  std::erase_if(samples_, [&](const Sample& old) {
    return std::abs(old.offset - fresh.offset) > (old.round_trip + fresh.round_trip) / 2;
  });
  if (samples_.size() == kSamples) samples_.pop_front();
  samples_.push_back(fresh);

  to_ = Best().offset;
  if (to_ - from_ > kFar) from_ = to_;
}

std::optional<double> ClockSync::TimeAt(double now) const {
  return samples_.empty() ? std::nullopt : std::optional(now + OffsetAt(now));
}

std::optional<double> ClockSync::round_trip() const {
  return samples_.empty() ? std::nullopt : std::optional(Best().round_trip);
}

const ClockSync::Sample& ClockSync::Best() const {
  return *std::ranges::min_element(samples_, {}, &Sample::round_trip);
}

double ClockSync::OffsetAt(double now) const {
  const double rate = from_ - to_ > kFar ? kHardSlew : kGentleSlew;
  const double reach = rate * std::max(0.0, now - since_);
  return from_ + std::clamp(to_ - from_, -reach, reach);
}

uint32_t WindowFor(double round_trip, double frame_rate) {
  const double frames = 2 * (std::ceil(round_trip * frame_rate) + 1);
  return static_cast<uint32_t>(std::clamp<double>(frames, kDefaultWindow, kMaxWindow));
}

double Backoff(int failures, double first, double most, double chance) {
  return std::min(std::ldexp(first, failures - 1), most) * (1 - chance / 2);
}

std::chrono::microseconds RetryPause(int failures) {
  thread_local std::minstd_rand random{std::random_device()()};
  const double chance = std::uniform_real_distribution<>()(random);
  return std::chrono::microseconds(std::lround(Backoff(failures, 5000, 250'000, chance)));
}

}  // namespace posed::client
