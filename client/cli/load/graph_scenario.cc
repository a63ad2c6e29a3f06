// The actors run their asset's graph, and are told nothing but parameters and triggers.

#include <algorithm>

#include "client/cli/load/scenario.h"
#include "engine/core/dice.h"

namespace posed::cli {
namespace {

// With a trigger, these keep the largest batch under the daemon's limit.
constexpr size_t kMaxValuesInATurn = 8;
constexpr uint64_t kTurnsPerTrigger = 3;
constexpr uint64_t kIntValues = 4;

struct Range {
  double low = 0;
  double high = 0;
};

// What the blend spaces that read a float cover. Any other goes from 0 to 1, or to twice what it
// starts with.
Range RangeOf(const v1::ParameterInfo& parameter, const v1::Graph& graph) {
  std::vector<double> places;
  for (const v1::BlendSpaceInfo& space : graph.blend_spaces()) {
    for (const v1::BlendSample& sample : space.samples()) {
      for (int axis = 0; axis < std::min(space.parameters_size(), sample.at_size()); ++axis) {
        if (space.parameters(axis) == parameter.name()) places.push_back(sample.at(axis));
      }
    }
  }
  if (places.empty()) places = {0, 1, std::clamp(2 * parameter.initial(), -1e9, 1e9)};
  const auto [low, high] = std::ranges::minmax(places);
  return {low, high};
}

class GraphScenario final : public Scenario {
 public:
  GraphScenario(const LoadPlan& plan, const Stage& stage) : plan_(plan), stage_(stage) {
    for (const v1::ParameterInfo& parameter : stage.graph().parameters()) {
      if (parameter.type() == v1::PARAMETER_TYPE_TRIGGER) {
        triggers_.push_back(parameter.name());
      } else {
        dials_.push_back({parameter.name(), parameter.type(), RangeOf(parameter, stage.graph())});
      }
    }
  }

  void Spawn(uint64_t actor, client::Batch& batch) override {
    SpawnOnGrid(plan_, stage_, actor, batch);
    Dice dice(plan_.seed, "spawn", actor);
    SetValues(actor, dice, batch);
  }

  void Spawned(uint64_t /*actor*/, std::span<const uint32_t> /*handles*/) override {}

  client::Batch Drive(uint64_t number) const override {
    Dice dice(plan_.seed, "drive", number);
    client::Batch batch;
    for (const uint64_t actor : WhoseTurn(plan_, number)) {
      SetValues(actor, dice, batch);
      if (triggers_.empty() || dice.Below(kTurnsPerTrigger) != 0) continue;
      batch.Trigger(actor, triggers_[dice.Below(triggers_.size())]);
    }
    return batch;
  }

 private:
  struct Dial {
    std::string name;
    v1::ParameterType type;
    Range range;
  };

  void SetValues(uint64_t actor, Dice& dice, client::Batch& batch) const {
    if (dials_.empty()) return;
    const size_t first = dice.Below(dials_.size());
    for (size_t i = 0; i < std::min(dials_.size(), kMaxValuesInATurn); ++i) {
      const Dial& dial = dials_[(first + i) % dials_.size()];
      if (dial.type == v1::PARAMETER_TYPE_BOOL) {
        batch.SetFlag(actor, dial.name, dice.Below(2) == 1);
      } else if (dial.type == v1::PARAMETER_TYPE_INT) {
        batch.SetNumber(actor, dial.name, static_cast<double>(dice.Below(kIntValues)));
      } else {
        batch.SetNumber(actor, dial.name, dice.Between(dial.range.low, dial.range.high));
      }
    }
  }

  const LoadPlan& plan_;
  const Stage& stage_;
  std::vector<Dial> dials_;  // Every parameter that is no trigger.
  std::vector<std::string> triggers_;
};

}  // namespace

Result<std::unique_ptr<Scenario>> MakeGraphScenario(const LoadPlan& plan, const Stage& stage) {
  return std::make_unique<GraphScenario>(plan, stage);
}

}  // namespace posed::cli
