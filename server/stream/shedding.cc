#include "server/stream/shedding.h"

#include <algorithm>
#include <utility>

namespace posed {
namespace {

constexpr uint32_t kSpellsInASecond = 2;

// So many levels halve the rate, down to the least. The others halve the bytes of a frame.
constexpr int kRateLevels = 2;
constexpr uint32_t kLeastRate = 5;

}  // namespace

Shedding::Shedding(uint32_t tick_rate, double least_cores)
    : tick_rate_(tick_rate), least_cores_(least_cores) {
  ++meters.broadcasts_by_level[level_];
}

Shedding::~Shedding() { --meters.broadcasts_by_level[level_]; }

bool Shedding::Note(const Totals& now) {
  if (!start_) start_ = now;
  const uint64_t ticks = Number(now.tick) - Number(start_->tick);
  if (ticks * kSpellsInASecond < tick_rate_) return false;
  const uint64_t late = now.late_ticks - start_->late_ticks;
  const std::chrono::duration<double> spent = now.stream_time - start_->stream_time;
  const bool costly = spent.count() * tick_rate_ >= least_cores_ * static_cast<double>(ticks);
  start_ = now;

  strained_ = 4 * late >= ticks && costly ? strained_ + 1 : 0;
  calm_ = 10 * late <= ticks ? calm_ + 1 : 0;
  const int before = level_;
  if (strained_ == kSpellsToWorsen) MoveTo(std::min(level_ + 1, kMaxLevel));
  if (calm_ == kSpellsToRecover) MoveTo(std::max(level_ - 1, 0));
  return level_ != before;
}

void Shedding::MoveTo(int level) {
  ++meters.broadcasts_by_level[level];
  --meters.broadcasts_by_level[std::exchange(level_, level)];
  strained_ = calm_ = 0;
}

uint32_t RateOf(const Interest& interest, uint32_t tick_rate) {
  return interest.rate != 0 ? std::min(interest.rate, tick_rate) : tick_rate;
}

// A coarser pose would cost as much to evaluate, and break the promise of the subscriber's error.
// Under a budget, actors take turns instead.
Interest Lessened(Interest asked, int level, uint32_t tick_rate, size_t frame_bytes) {
  if (level == 0) return asked;
  const uint32_t full_rate = RateOf(asked, tick_rate);
  const int halvings = std::min(level, kRateLevels);
  asked.rate = std::max(full_rate >> halvings, std::min(full_rate, kLeastRate));

  const uint64_t own = uint64_t{asked.bytes_per_second} * asked.rate / full_rate;
  const uint64_t measured = level > kRateLevels ? frame_bytes * asked.rate : 0;
  if (asked.bytes_per_second == 0 && measured == 0) return asked;
  uint64_t budget = asked.bytes_per_second != 0 ? own : UINT32_MAX;
  if (measured != 0) budget = std::min(budget, measured);
  asked.bytes_per_second =
      static_cast<uint32_t>(std::max<uint64_t>(budget >> (level - halvings), 1));
  return asked;
}

}  // namespace posed
