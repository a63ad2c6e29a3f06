#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "client/cli/load/plan.h"
#include "client/cli/load/stage.h"
#include "posed/client/batch.h"

namespace posed::cli {

// The game that a load test plays: what the actors are, and what they are told.
class Scenario {
 public:
  static constexpr uint32_t kBatchesPerSecond = 20;

  virtual ~Scenario() = default;

  // Adds the commands that bring one actor into the world.
  virtual void Spawn(uint64_t actor, client::Batch& batch) = 0;

  // Takes the handle in the result of each of those commands.
  virtual void Spawned(uint64_t actor, std::span<const uint32_t> handles) = 0;

  // Adds any commands that set one actor going, just before the first batch.
  virtual void Start(uint64_t /*actor*/, client::Batch& /*batch*/) const {}

  // The batch of that number, counting from 0. Several threads call this at once, and batches may
  // overtake each other.
  virtual client::Batch Drive(uint64_t number) const = 0;
};

std::vector<std::string_view> ScenarioNames();

// `plan` names one of those but the shooter, which is a Skirmish. Both must outlive the scenario.
// Fails if the asset will not do.
Result<std::unique_ptr<Scenario>> MakeScenario(const LoadPlan& plan, const Stage& stage);

// Each in a file of its own.
Result<std::unique_ptr<Scenario>> MakeMixerScenario(const LoadPlan& plan, const Stage& stage);
Result<std::unique_ptr<Scenario>> MakeGraphScenario(const LoadPlan& plan, const Stage& stage);
Result<std::unique_ptr<Scenario>> MakeMatchingScenario(const LoadPlan& plan, const Stage& stage);
Result<std::unique_ptr<Scenario>> MakePlazaScenario(const LoadPlan& plan, const Stage& stage);

// Adds the command that spawns an actor at its place in a square crowd.
v1::Spawn& SpawnOnGrid(const LoadPlan& plan, const Stage& stage, uint64_t actor,
                       client::Batch& batch);

// The actors that the batch of that number is for. Each has a turn at least once a second, unless
// the crowd is very large.
std::vector<uint64_t> WhoseTurn(const LoadPlan& plan, uint64_t number);

}  // namespace posed::cli
