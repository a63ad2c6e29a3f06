#include "engine/world/history.h"

#include <algorithm>

#include "engine/world/archive.h"

namespace posed {

History::History(uint32_t tick_rate, Time length, size_t max_bytes)
    : archive_(
          std::make_unique<Archive>(tick_rate, std::clamp(length, Time(0), kLongest), max_bytes)) {}
History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

void History::Record(const Frame& frame) {
  if (!archive_->empty() && frame.tick() != Next(latest())) {
    *this = History(archive_->tick_rate(), archive_->length(), archive_->max_bytes());
  }
  archive_->Record(frame);
}

Tick History::oldest() const { return Tick{archive_->oldest()}; }
Tick History::latest() const { return Tick{archive_->latest()}; }
size_t History::bytes() const { return archive_->bytes(); }

}  // namespace posed
