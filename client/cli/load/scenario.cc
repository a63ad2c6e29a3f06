#include "client/cli/load/scenario.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace posed::cli {
namespace {

constexpr double kSpacing = 2;  // Metres between neighbours.

// Keeps a batch well inside gRPC's message limit. A larger crowd is told things less often.
constexpr uint64_t kMaxActorsPerBatch = 2000;

struct Kind {
  std::string_view name;
  Result<std::unique_ptr<Scenario>> (*make)(const LoadPlan&, const Stage&);
};

constexpr std::array kKinds{Kind{"mixer", MakeMixerScenario}, Kind{"graph", MakeGraphScenario},
                            Kind{"matching", MakeMatchingScenario},
                            Kind{"plaza", MakePlazaScenario}};

}  // namespace

std::vector<std::string_view> ScenarioNames() {
  std::vector<std::string_view> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &Kind::name);
  names.emplace_back("shooter");
  return names;
}

Result<std::unique_ptr<Scenario>> MakeScenario(const LoadPlan& plan, const Stage& stage) {
  return Within(plan.asset_file.value_or("the mannequin"),
                std::ranges::find(kKinds, plan.scenario, &Kind::name)->make(plan, stage));
}

v1::Spawn& SpawnOnGrid(const LoadPlan& plan, const Stage& stage, uint64_t actor,
                       client::Batch& batch) {
  const auto side = static_cast<uint64_t>(std::ceil(std::sqrt(plan.actors)));
  const uint64_t row = (actor - 1) / side;
  v1::Spawn& spawn = batch.Spawn(actor, stage.name());
  v1::Vec3& position = *spawn.mutable_placement()->mutable_position();
  position.set_x(kSpacing * static_cast<double>((actor - 1) % side));
  position.set_z(kSpacing * static_cast<double>(row));
  return spawn;
}

std::vector<uint64_t> WhoseTurn(const LoadPlan& plan, uint64_t number) {
  const uint64_t count =
      std::min<uint64_t>((plan.actors - 1) / Scenario::kBatchesPerSecond + 1, kMaxActorsPerBatch);
  std::vector<uint64_t> actors(count);
  for (uint64_t turn = number * count; uint64_t& actor : actors) actor = turn++ % plan.actors + 1;
  return actors;
}

}  // namespace posed::cli
