#pragma once

#include <atomic>

#include "engine/wire/pack_shelf.h"
#include "server/host/executor.h"

namespace posed {

// The packs that the daemon's recipe streams have lately named. Any thread may use it.
class PackStore {
 public:
  static constexpr std::chrono::seconds kShelfLife{30};

  wire::PackShelf& shelf() { return shelf_; }

  // Lets go of old packs, if it is time to.
  void Tidy() {
    const WallClock::time_point now = WallClock::now();
    WallClock::time_point last = swept_;
    if (now - last > kShelfLife && swept_.compare_exchange_strong(last, now)) shelf_.Sweep();
  }

 private:
  wire::PackShelf shelf_;
  std::atomic<WallClock::time_point> swept_ = WallClock::now();
};

}  // namespace posed
