#include "engine/core/recycler.h"

#include <array>
#include <cstddef>
#include <mutex>
#include <new>

namespace posed {
namespace {

// std::pmr's own pools would do, but libstdc++'s before version 15 can misalign such blocks.
class FreeLists final : public std::pmr::memory_resource {
 private:
  static constexpr size_t kGrain = 64;
  static constexpr size_t kSizes = 1024;  // Larger blocks are not kept.
  static constexpr size_t kMaxIdleBytes = size_t{64} << 20;
  static constexpr std::align_val_t kAlignment{32};

  struct Idle {
    Idle* next;
  };

  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    const size_t grains = Grains(bytes);
    if (grains < kSizes) {
      const std::scoped_lock lock(mutex_);
      if (Idle* block = idle_[grains]) {
        idle_[grains] = block->next;
        idle_bytes_ -= grains * kGrain;
        return block;
      }
    }
    return operator new(grains * kGrain, kAlignment);
  }

  void do_deallocate(void* block, size_t bytes, size_t /*alignment*/) override {
    const size_t grains = Grains(bytes);
    if (grains < kSizes) {
      const std::scoped_lock lock(mutex_);
      if (idle_bytes_ < kMaxIdleBytes) {
        idle_[grains] = new (block) Idle{idle_[grains]};
        idle_bytes_ += grains * kGrain;
        return;
      }
    }
    operator delete(block, kAlignment);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  static size_t Grains(size_t bytes) { return bytes == 0 ? 1 : (bytes + kGrain - 1) / kGrain; }

  std::mutex mutex_;
  std::array<Idle*, kSizes> idle_{};
  size_t idle_bytes_ = 0;
};

}  // namespace

std::pmr::memory_resource& Recycler() {
  static auto& lists = *new FreeLists;  // Never destroyed, since blocks may outlive main.
  return lists;
}

}  // namespace posed
