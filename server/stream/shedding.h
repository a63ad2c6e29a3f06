// How a world's streams give way while its ticks overrun. docs/operations.md has the levels.

#pragma once

#include <chrono>
#include <cstdint>

#include "server/host/meters.h"
#include "server/stream/interest.h"

namespace posed {

// Chooses the level, from one spell of world time to the next.
class Shedding {
 public:
  static constexpr int kMaxLevel = Meters::kSheddingLevels - 1;
  static constexpr int kSpellsToWorsen = 2;  // So that one hiccup changes nothing.
  static constexpr int kSpellsToRecover = 6;

  struct Totals {
    Tick tick{};
    uint64_t late_ticks = 0;
    std::chrono::nanoseconds stream_time{};  // Processor time, of all of the daemon's streams.
  };

  // Streams that take fewer than `least_cores` have nothing to give.
  Shedding(uint32_t tick_rate, double least_cores);
  Shedding(const Shedding&) = delete;
  Shedding& operator=(const Shedding&) = delete;
  ~Shedding();

  int level() const { return level_; }

  // Returns whether the level changed.
  bool Note(const Totals& now);

 private:
  void MoveTo(int level);

  const uint32_t tick_rate_;
  const double least_cores_;
  std::optional<Totals> start_;  // Of this spell.
  int level_ = 0;
  int strained_ = 0;  // Spells in a row.
  int calm_ = 0;
};

// Frames a second.
uint32_t RateOf(const Interest& interest, uint32_t tick_rate);

// What is served of `asked`. `frame_bytes` is the size of a frame with all that it asks for, or 0
// if that is not known.
Interest Lessened(Interest asked, int level, uint32_t tick_rate, size_t frame_bytes);

}  // namespace posed
