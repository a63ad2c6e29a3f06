#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/core/time.h"

namespace posed {

class Archive;
class Frame;
enum class Tick : uint64_t;

// The last ticks of a world, for queries: where each actor stood, and the recipe of its pose. It
// keeps alive the assets that they need. One thread at a time may use it.
class History {
 public:
  static constexpr Time kLongest = 60 * kSecond;
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // It reaches `length` back from the latest tick, which is from 0 to kLongest; or less far, if
  // that would take more than `max_bytes`. The latest tick is always kept.
  History(uint32_t tick_rate, Time length, size_t max_bytes = kMaxBytes);
  History(History&& other) noexcept;
  History& operator=(History&& other) noexcept;
  ~History();

  // A frame that does not follow the last starts the history afresh. Once the history is full, a
  // tick like those before it allocates nothing.
  void Record(const Frame& frame);

  // Both are 0 until something is recorded.
  Tick oldest() const;
  Tick latest() const;

  // All that it holds but assets.
  size_t bytes() const;

  const Archive& archive() const { return *archive_; }

 private:
  std::unique_ptr<Archive> archive_;
};

}  // namespace posed
