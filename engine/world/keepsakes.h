// What the recipes in a history point to. Each thing gets a small number, which recipes are packed
// with, and stays alive for as long as a tick that is kept uses it.

#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/asset/strain.h"
#include "engine/pose/recipe.h"

namespace posed {

class Keepsakes {
 public:
  struct Ticket {
    const void* thing = nullptr;
    uint32_t number = 0;
    Strain strain{};  // Of a clip or a pose, or of a gap's size.
  };

  // What follows is for `tick`. Nothing before `oldest` is needed, and in time is let go.
  void BeginTick(uint64_t tick, uint64_t oldest);

  void Keep(std::span<const std::shared_ptr<const void>> owners);

  // Whatever owns a thing must be kept on the same tick. A ticket is valid until the next call.
  template <typename T>
  const Ticket& Enter(const T& thing, const Skeleton& skeleton, const StrainGauge& gauge) {
    Ticket& recent = recent_[reinterpret_cast<uintptr_t>(&thing) * kScatter >> (64 - kRecentBits)];
    if (recent.thing != &thing) [[unlikely]] {
      const uint32_t number = Touch(&thing);
      Slot& slot = slots_[number];
      if (!slot.measured) Measure(thing, skeleton, gauge, slot);
      slot.measured = true;
      recent = {&thing, number, slot.strain};
    }
    return recent;
  }

  template <typename T>
  const T* Get(uint32_t number) const {
    return static_cast<const T*>(slots_[number].thing);
  }

  // The strain of a gap's velocity, a second.
  Strain pace(uint32_t number) const { return slots_[number].pace; }

  // With the gaps and the frozen poses.
  size_t bytes() const;

 private:
  static constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  static constexpr int kRecentBits = 8;

  struct Slot {
    const void* thing = nullptr;  // Null if the slot is free.
    std::shared_ptr<const void> owner{};
    uint64_t last_tick = 0;
    Strain strain{};
    Strain pace{};
    uint32_t bytes = 0;
    bool measured = false;
  };

  uint32_t Touch(const void* thing);
  void Empty(Slot& slot);

  static void Measure(const Mask&, const Skeleton&, const StrainGauge&, Slot&) {}
  static void Measure(const BakedClip& clip, const Skeleton&, const StrainGauge&, Slot& slot) {
    slot.strain = clip.strain;
  }
  void Measure(const FrozenPose& pose, const Skeleton& skeleton, const StrainGauge& gauge,
               Slot& slot);
  void Measure(const Gap& gap, const Skeleton& skeleton, const StrainGauge& gauge, Slot& slot);

  uint64_t tick_ = 0;
  uint64_t oldest_ = 0;
  std::vector<Slot> slots_;
  std::vector<uint32_t> free_;
  size_t next_swept_ = 0;
  size_t held_bytes_ = 0;
  std::pmr::unsynchronized_pool_resource pool_;
  std::pmr::unordered_map<const void*, uint32_t> numbers_{&pool_};
  std::array<Ticket, 1 << kRecentBits> recent_{};  // Of this tick.
  std::vector<Row> change_;
};

}  // namespace posed
