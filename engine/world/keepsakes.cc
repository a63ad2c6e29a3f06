#include "engine/world/keepsakes.h"

#include <algorithm>

#include "engine/pose/gap.h"

namespace posed {
namespace {

// Every slot is looked at once in so many ticks.
constexpr size_t kSweepTicks = 8;

// An entry of the map, with its bucket.
constexpr size_t kEntryBytes = 32;

}  // namespace

void Keepsakes::BeginTick(uint64_t tick, uint64_t oldest) {
  tick_ = tick;
  oldest_ = oldest;
  recent_.fill({});
  for (size_t left = (slots_.size() + kSweepTicks - 1) / kSweepTicks; left > 0; --left) {
    if (++next_swept_ >= slots_.size()) next_swept_ = 0;
    Slot& slot = slots_[next_swept_];
    if (slot.thing == nullptr || slot.last_tick >= oldest) continue;
    numbers_.erase(slot.thing);
    Empty(slot);
    free_.push_back(static_cast<uint32_t>(next_swept_));
  }
}

void Keepsakes::Keep(std::span<const std::shared_ptr<const void>> owners) {
  for (const std::shared_ptr<const void>& owner : owners) {
    if (!owner) continue;
    Slot& slot = slots_[Touch(owner.get())];
    if (!slot.owner) slot.owner = owner;
  }
}

uint32_t Keepsakes::Touch(const void* thing) {
  const auto [entry, is_new] = numbers_.try_emplace(thing);
  if (is_new && free_.empty()) {
    entry->second = static_cast<uint32_t>(slots_.size());
    slots_.emplace_back();
    free_.reserve(slots_.capacity());
  } else if (is_new) {
    entry->second = free_.back();
    free_.pop_back();
  }
  Slot& slot = slots_[entry->second];
  // What was there may have died with its owner, and left its address to something else.
  if (slot.last_tick < oldest_) Empty(slot);
  slot.thing = thing;
  slot.last_tick = tick_;
  return entry->second;
}

void Keepsakes::Empty(Slot& slot) {
  held_bytes_ -= slot.bytes;
  slot = {};
}

void Keepsakes::Measure(const FrozenPose& pose, const Skeleton& skeleton, const StrainGauge& gauge,
                        Slot& slot) {
  change_.assign(pose.rows.begin(), pose.rows.end());
  for (size_t row = 0; row < change_.size(); ++row) {
    for (int lane = 0; lane < kRowLanes; ++lane)
      change_[row][lane] -= skeleton.rest_rows()[row][lane];
  }
  slot.strain = gauge.Measure(change_);
  slot.bytes = static_cast<uint32_t>(sizeof(pose) + pose.rows.size() * sizeof(Row));
  held_bytes_ += slot.bytes;
}

void Keepsakes::Measure(const Gap& gap, const Skeleton& skeleton, const StrainGauge& gauge,
                        Slot& slot) {
  const PoseLayout& layout = skeleton.layout();
  const auto measure = [&](int first_row, float Gap::Part::* unit) {
    change_.assign(layout.rows(), Row{});
    for (const Gap::Part& part : gap.parts()) {
      if (part.block < layout.groups()) continue;
      Row* rows = &change_[layout.first_row(static_cast<int>(part.block))];
      for (int row = 0; row < kLinearRows; ++row) {
        std::ranges::transform(part.rows[first_row + row], rows[row].begin(), [&](int16_t value) {
          return static_cast<float>(value) * part.*unit;
        });
      }
    }
    return gauge.Measure(change_);
  };
  slot.strain = measure(0, &Gap::Part::size_unit);
  slot.pace = measure(kLinearRows, &Gap::Part::velocity_unit);
  slot.bytes = static_cast<uint32_t>(gap.bytes());
  held_bytes_ += slot.bytes;
}

size_t Keepsakes::bytes() const {
  return held_bytes_ + slots_.capacity() * (sizeof(Slot) + sizeof(uint32_t)) +
         slots_.size() * kEntryBytes + change_.capacity() * sizeof(Row);
}

}  // namespace posed
