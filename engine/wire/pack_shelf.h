#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "engine/pose/recipe.h"
#include "engine/wire/pack.h"

namespace posed::wire {

// A server's answer to "give me the pack with this hash". It keeps alive what recipes have lately
// named, whatever has become of their frames and characters. Any thread may call anything.
class PackShelf {
 public:
  // Call it for each recipe that is sent, while its frame is alive. It seldom takes a lock.
  void Keep(const Recipe& recipe);

  // Lets go of what has not been kept since the call before. So a pack can be had for at least the
  // time between two calls after it was last named.
  void Sweep();

  // Packs it afresh.
  Result<std::vector<uint8_t>> Find(uint64_t hash) const;

  size_t size() const;

 private:
  struct Entry {
    Packed packed;
    bool kept = true;
  };

  template <typename Share>
  void Keep(uint64_t hash, Share share);

  mutable std::mutex mutex_;
  std::map<uint64_t, Entry> entries_;
  // Some of the hashes kept since the last sweep. Written under the lock.
  std::array<std::atomic<uint64_t>, 4096> recent_{};
};

}  // namespace posed::wire
