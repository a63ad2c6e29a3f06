// What a recording is made of.

#pragma once

#include <memory>
#include <string>
#include <variant>

#include "engine/world/command.h"
#include "engine/world/frame.h"

namespace posed::record {

struct Checkpoint;

// Which world it is.
struct Header {
  uint32_t simulation_version = kSimulationVersion;
  uint64_t world_id = 0;
  std::string name{};
  uint32_t tick_rate = 60;
  bool stepped = false;
  Time history = kSecond;
};

// From here on, spawns and upgrades find this under the name. Null for nothing.
struct AssetChange {
  std::string name;
  std::shared_ptr<const Character> character{};
};

// A tick was run.
struct TickMark {
  uint64_t state_hash = 0;
};

// In the order that they reached the world.
using Entry = std::variant<AssetChange, Batch, TickMark, std::shared_ptr<const Checkpoint>>;

}  // namespace posed::record
