#include "server/demo.h"

#include <array>
#include <future>

#include "engine/demo/mannequin.h"

namespace posed {
namespace {

constexpr int kActors = 200;
constexpr int kActorsInARow = 20;
constexpr double kSpacing = 3;
constexpr std::array kClips = {"walk", "run",       "wave",      "attack",    "jump",
                               "idle", "walk_back", "step_left", "step_right"};

Batch Crowd() {
  Batch batch;
  for (int i = 0; i < kActors; ++i) {
    const ActorId id{static_cast<uint64_t>(i + 1)};
    const int row = i / kActorsInARow;
    const DVec3 position = DVec3(i % kActorsInARow, 0, -row) * kSpacing;
    // Nobody applies what is reported, so they walk on the spot and the crowd stays together.
    batch.commands.push_back(
        {id, command::Spawn{"mannequin", {.position = position}, RootMotionMode::kReported}});
    batch.commands.push_back({id, command::Play{.clip = kClips[i % kClips.size()],
                                                .loop = Loop::kRepeat,
                                                .start_time = i * 0.137}});
  }
  return batch;
}

}  // namespace

Status StartDemo(AssetStore& assets, WorldRegistry& worlds) {
  POSED_TRY(assets.Put(POSED_TRY(Character::Create("mannequin", MakeMannequin()))));
  const auto applied = std::make_shared<std::promise<Result<BatchResult>>>();
  POSED_TRY(worlds.Create({.name = "demo"}))
      ->Submit(Crowd(),
               [applied](Result<BatchResult> result) { applied->set_value(std::move(result)); });
  const BatchResult result = POSED_TRY(applied->get_future().get());
  for (const Result<Outcome>& outcome : result.outcomes) POSED_TRY(outcome);
  return {};
}

}  // namespace posed
