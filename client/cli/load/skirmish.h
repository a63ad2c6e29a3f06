#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/load/statistics.h"
#include "engine/core/dice.h"
#include "engine/core/math.h"
#include "posed/client/batch.h"
#include "posed/v1/world_service.pb.h"

namespace posed::cli {

// What the replies to a skirmish's steps came to.
struct Score {
  uint64_t commands = 0;
  uint64_t shots = 0;
  uint64_t hits = 0;
  Faults failed_commands;
  Faults wrong_answers;  // Whatever in a reply cannot be right.
};

// A shooter's game server with bots for players, which run about an arena, track each other and
// fire in bursts. It is the work of `posectl load --scenario shooter` and of the Step benchmarks.
// Its requests depend only on the seed, and never on a reply.
class Skirmish {
 public:
  static constexpr uint32_t kTickRate = 64;
  static constexpr double kTickSeconds = 1.0 / kTickRate;
  static constexpr uint32_t kStreamRate = 32;  // Of the frames that the players are taken to see.
  static constexpr uint32_t kDefaultActors = 64;
  static constexpr uint32_t kMaxActors = 3000;  // So that a tick's commands fit in one batch.

  // The actors are mannequins, unless there are `clips`. Then they are of any character, switch
  // among those from the slowest to the fastest, and aim only by turning.
  Skirmish(uint32_t actors, uint64_t seed, std::vector<std::string> clips = {});

  // For a new world at kTickRate, before its first step. Ids are from 1.
  client::Batch Spawn(const std::string& asset) const;

  // Plays a tick, and replaces the request's batch and queries with that tick's.
  void Play(v1::StepRequest& request);

  // Takes the reply to the request that was played last.
  void Check(const v1::StepRequest& request, const v1::StepResponse& reply, Score& score);

 private:
  static constexpr uint64_t kTrailTicks = 32;

  struct Player {
    uint64_t id = 0;
    Dice dice;
    double lag = 0;  // Ticks by which what it sees trails the world.

    DVec3 position{0};
    DVec3 velocity{0};
    DVec3 wish{0};  // The velocity that it wants, in the frame of its view.
    double body_yaw = 0;
    double view_yaw = 0;
    double view_pitch = 0;
    size_t target = 0;
    uint64_t rounds = 0;  // Left in its burst.

    // The ticks on which it next does each thing.
    uint64_t next_wish = 0;
    uint64_t next_target = 0;
    uint64_t next_shot = 0;
    uint64_t next_respawn = 0;

    std::array<double, 4> parameters{};      // As last sent.
    std::array<DVec3, kTrailTicks> trail{};  // Its latest positions, by tick.
  };

  uint64_t Within(Player& player, double least_seconds, double most_seconds) const;
  DVec3 Anywhere(Player& player) const;
  DVec3 SeenBy(const Player& viewer, const Player& other) const;

  void Move(Player& player, client::Batch& batch) const;
  void Look(Player& player) const;
  void Tell(Player& player, client::Batch& batch) const;
  void Fire(Player& player, client::Batch& batch, v1::StepRequest& request) const;

  // Empty if it is plausible.
  std::string FaultOf(const v1::Query& shot, const v1::Hit& hit) const;

  std::vector<std::string> clips_;
  double side_;  // Of the arena, in metres.
  std::vector<Player> players_;
  uint64_t tick_ = 0;
  uint64_t next_event_ = 0;  // Zero until one has come.
};

}  // namespace posed::cli
