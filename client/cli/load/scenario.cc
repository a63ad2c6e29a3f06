#include "client/cli/load/scenario.h"

#include <algorithm>
#include <array>

namespace posed::cli {
namespace {

struct Kind {
  std::string_view name;
  std::unique_ptr<Scenario> (*make)(const LoadPlan&, const Stage&);
};

constexpr std::array kKinds{Kind{"mixer", MakeMixerScenario}};

}  // namespace

std::vector<std::string_view> ScenarioNames() {
  std::vector<std::string_view> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &Kind::name);
  return names;
}

std::unique_ptr<Scenario> MakeScenario(const LoadPlan& plan, const Stage& stage) {
  return std::ranges::find(kKinds, plan.scenario, &Kind::name)->make(plan, stage);
}

}  // namespace posed::cli
