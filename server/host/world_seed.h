// The ways that a world begins: empty, from a recording, where the last process left it, or as a
// copy of one that runs elsewhere.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/host/actor_quota.h"
#include "server/host/event_log.h"
#include "server/host/simulation.h"
#include "server/host/tenure.h"

namespace posed {

struct WorldSettings {
  std::string name;
  uint32_t tick_rate = 60;
  bool stepped = false;
  Time history = kSecond;
  bool ephemeral = false;  // It is not stored, even where worlds are.
};

struct Pace {
  static constexpr double kSlowest = 0.01;
  static constexpr double kFastest = 100;

  bool paused = false;
  double speed = 1;
};

struct WorldSeed {
  WorldSettings settings;
  // Random, so that it tells this world from any other of its name. A stored world keeps it.
  uint64_t id = 0;
  Simulation simulation;
  std::shared_ptr<EventLog> events;
  Pace pace{};             // Of a replay.
  bool continues = false;  // It is what storage has under its name.
  std::vector<std::string> warnings{};
  Tenure tenure{};
  bool relayed = false;  // It is a copy of another daemon's world, and runs as it is fed.
  ActorQuota quota{};    // The registry gives it.
};

// How far before its end a recovered world is run again, so that subscribers find the events that
// they had not had yet.
inline constexpr Time kRecoveredEvents = 5 * kSecond;

uint64_t RandomId();  // Not 0.

Result<WorldSeed> NewWorld(WorldSettings settings);

struct Restoration {
  std::string name;
  std::optional<Tick> tick{};  // By default the last, and for a replay the first.
  bool replay = false;
  std::optional<bool> stepped{};
  bool ephemeral = false;
};

struct AssetSupply : record::AssetsAtHand {
  std::function<Status()> check_room{};  // Whether what has been baked may stay.
};

// These two bake assets and run ticks, and so take long.
Result<WorldSeed> RestoredWorld(const std::shared_ptr<const record::Recording>& recording,
                                const Restoration& restoration, const AssetSupply& assets);
Result<WorldSeed> RecoveredWorld(const std::shared_ptr<const record::Recording>& recording,
                                 const std::string& name, const record::AssetsAtHand& assets);

// `events` are the last that came before `checkpoint`.
WorldSeed RelayedWorld(const record::Header& header, record::Checkpoint checkpoint,
                       std::span<const WorldEvent> events);

}  // namespace posed
