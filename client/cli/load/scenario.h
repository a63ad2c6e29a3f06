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

  // The batch of that number, counting from 0. Several threads call this at once, and batches may
  // overtake each other.
  virtual client::Batch Drive(uint64_t number) const = 0;
};

std::vector<std::string_view> ScenarioNames();

// `plan` names one of those. Both must outlive the scenario.
std::unique_ptr<Scenario> MakeScenario(const LoadPlan& plan, const Stage& stage);

// Each in a file of its own.
std::unique_ptr<Scenario> MakeMixerScenario(const LoadPlan& plan, const Stage& stage);

}  // namespace posed::cli
