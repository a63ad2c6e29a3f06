// The arithmetic of a subscription's clock, window and backoff. All times are seconds.

#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

namespace posed::client {

// Estimates a world's time from pings. It takes the two ways of a round trip to be alike.
class ClockSync {
 public:
  static constexpr size_t kSamples = 8;
  static constexpr double kFar = 0.25;  // An error that slewing gently would take too long to mend.
  static constexpr double kGentleSlew = 0.05;
  static constexpr double kHardSlew = 0.5;

  // `world_time` is the pong's. `now` is no earlier than any time that TimeAt has been given.
  void Add(double sent, double received, double world_time, double now);

  // Nothing before the first sample. It never falls as `now` rises.
  std::optional<double> TimeAt(double now) const;

  // The lowest of those that it holds.
  std::optional<double> round_trip() const;

 private:
  struct Sample {
    double round_trip;
    double offset;  // World time less local time.
  };

  const Sample& Best() const;
  double OffsetAt(double now) const;

  std::deque<Sample> samples_;
  // The offset moves from one value to another.
  double from_ = 0;
  double to_ = 0;
  double since_ = 0;
};

inline constexpr uint32_t kDefaultWindow = 6;
inline constexpr uint32_t kMaxWindow = 64;

// Half of it covers the round trip, with a frame to spare.
uint32_t WindowFor(double round_trip, double frame_rate);

// The wait after so many failures in a row, from 1 up. `chance` is from 0 to 1.
double Backoff(int failures, double first, double most, double chance);

// Before a call is tried again. It is short, since a game stands still meanwhile.
std::chrono::microseconds RetryPause(int failures);

}  // namespace posed::client
