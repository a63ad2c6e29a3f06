// The actors match their asset's first motion set, move by its root motion, and are told nothing
// but intent.

#include <array>

#include "client/cli/course/course.h"
#include "client/cli/load/scenario.h"
#include "engine/core/dice.h"
#include "engine/core/trig.h"

namespace posed::cli {
namespace {

// A mind is changed about this seldom, and most turns only repeat it.
constexpr uint64_t kBatchesPerWhim = uint64_t{3} * Scenario::kBatchesPerSecond;

class MatchingScenario final : public Scenario {
 public:
  MatchingScenario(const LoadPlan& plan, const Stage& stage) : plan_(plan), stage_(stage) {}

  void Spawn(uint64_t actor, client::Batch& batch) override {
    v1::Spawn& spawn = SpawnOnGrid(plan_, stage_, actor, batch);
    spawn.set_bare(true);
    spawn.set_root_motion(v1::ROOT_MOTION_MODE_APPLIED);
    batch.StartMatching(actor).set_fade(0);
    batch.SetIntent(actor, Whim(actor, 0));
  }

  void Spawned(uint64_t /*actor*/, std::span<const uint32_t> /*handles*/) override {}

  client::Batch Drive(uint64_t number) const override {
    client::Batch batch;
    for (const uint64_t actor : WhoseTurn(plan_, number))
      batch.SetIntent(actor, Whim(actor, number));
    return batch;
  }

 private:
  client::Intent Whim(uint64_t actor, uint64_t number) const {
    constexpr Paces kPaces;
    constexpr std::array kSpeeds{0.0, kPaces.walk, kPaces.walk, kPaces.run};
    Dice dice(plan_.seed + actor, "whim", (number + actor) / kBatchesPerWhim);
    const double speed = kSpeeds[dice.Below(kSpeeds.size())];
    const double heading = dice.Between(-kPi, kPi);
    return {{speed * Sin(heading), 0, speed * Cos(heading)}};
  }

  const LoadPlan& plan_;
  const Stage& stage_;
};

}  // namespace

Result<std::unique_ptr<Scenario>> MakeMatchingScenario(const LoadPlan& plan, const Stage& stage) {
  return std::make_unique<MatchingScenario>(plan, stage);
}

}  // namespace posed::cli
