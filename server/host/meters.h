#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace posed {

class TimeSum {
 public:
  void Add(std::chrono::nanoseconds time) { nanoseconds_ += time.count(); }
  std::chrono::nanoseconds total() const { return std::chrono::nanoseconds(nanoseconds_); }

 private:
  std::atomic<int64_t> nanoseconds_ = 0;
};

// Takes no lock, unlike prometheus-cpp's, which every world's tick would wait for.
struct TimeHistogram {
  // In seconds. Three are the ticks of 120, 60 and 30 Hz.
  static constexpr std::array kBounds{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.0083, 0.0167,
                                      0.0333, 0.05,    0.1,    0.25,  0.5,   1.0,   2.5,    10.0};

  void Add(std::chrono::nanoseconds time) {
    const double seconds = std::chrono::duration<double>(time).count();
    ++counts[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()];
    sum.Add(time);
  }

  std::array<std::atomic<uint64_t>, kBounds.size() + 1> counts{};  // Each of its own bucket alone.
  TimeSum sum;
};

// What worlds and their broadcasts measure for the daemon's metrics. The totals outlast them.
struct Meters {
  static constexpr int kSheddingLevels = 5;

  // The phases of ticks, by the clock.
  TimeSum commands;
  TimeSum update;
  TimeSum record;
  TimeSum publish;
  TimeHistogram ticks;
  std::atomic<uint64_t> overruns = 0;
  std::atomic<uint64_t> storage_failures = 0;

  TimeSum encode;     // Processor time.
  TimeHistogram lag;  // World time from an acknowledged frame to the newest.
  std::atomic<int64_t> subscribers = 0;
  std::atomic<uint64_t> frames_sent = 0;
  std::atomic<uint64_t> frames_skipped = 0;
  std::atomic<uint64_t> bytes_sent = 0;
  std::array<std::atomic<int64_t>, kSheddingLevels> broadcasts_by_level{};
};

inline Meters meters;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Adds the time until the end of its scope.
template <typename Meter>
class Timed {
 public:
  explicit Timed(Meter& meter) : meter_(meter) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() { meter_.Add(std::chrono::steady_clock::now() - start_); }

 private:
  Meter& meter_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace posed
