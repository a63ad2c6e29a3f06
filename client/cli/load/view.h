#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "client/cli/load/statistics.h"

namespace posed::cli {

// What a frame says of one actor.
struct Sighting {
  enum class Kind : uint8_t { kNear, kFar, kLeft };

  uint64_t actor = 0;
  Kind kind = Kind::kFar;
};

// The actors that one subscription shows, and how long each waits for its updates.
class View {
 public:
  // Ids go up to `actors`.
  explicit View(uint32_t actors) : present_(actors + 1) {}

  bool Has(uint64_t actor) const { return actor < present_.size() && present_[actor]; }

  size_t size() const { return seen_.size(); }

  // Takes a frame. A wait counts as near or far by where the actor was last seen before it.
  void Update(uint64_t tick, std::span<const Sighting> sightings, Staleness& staleness);

  // For a new stream, which starts with nobody.
  void Clear();

 private:
  struct Seen {
    uint64_t tick = 0;
    bool near = false;
  };

  std::unordered_map<uint64_t, Seen> seen_;
  std::vector<bool> present_;  // The same keys: this is asked about every event of the world.
  uint64_t swept_ = 0;
};

}  // namespace posed::cli
