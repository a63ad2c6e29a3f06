#include "server/host/world_seed.h"

#include <algorithm>
#include <random>

#include "engine/core/text.h"
#include "engine/record/checkpoint.h"

namespace posed {
namespace {

using record::Recording;
using record::Replay;

Result<WorldSeed> RunUpTo(const std::shared_ptr<const Recording>& recording,
                          const Restoration& restoration, Replay::Start start) {
  const record::Header& header = recording->header();
  History history(header.tick_rate, header.history);
  std::shared_ptr<EventLog> events;
  start.on_frame = [&](const Frame& frame) {
    if (!events) events = std::make_shared<EventLog>(frame.end_sequence());
    events->Append(frame.events());
    history.Record(frame);
  };
  Replay replay = POSED_TRY(Replay::Open(recording, start));
  if (!restoration.replay && !restoration.tick) POSED_TRY(replay.Finish());
  using Source = std::variant<World, Replay>;
  Source source = restoration.replay ? Source(std::move(replay)) : std::move(replay.world());
  return WorldSeed{.settings = {restoration.name, header.tick_rate,
                                !restoration.replay && restoration.stepped.value_or(header.stepped),
                                header.history, restoration.replay || restoration.ephemeral},
                   .id = RandomId(),
                   .simulation = {std::move(source), std::move(history)},
                   .events = std::move(events),
                   .warnings = recording->warnings()};
}

Result<WorldSeed> Revive(const std::shared_ptr<const Recording>& recording,
                         const Restoration& restoration, const record::AssetsAtHand& assets,
                         Time lead_in) {
  POSED_TRY(CheckName("world", restoration.name));
  Replay::Start start{.tick = restoration.tick.value_or(
                          restoration.replay ? recording->first_tick() : recording->last_tick()),
                      .lead_in = std::max(lead_in, recording->header().history),
                      .assets = assets};
  Result<WorldSeed> exact = RunUpTo(recording, restoration, start);
  if (exact || restoration.replay) return exact;
  const bool differs = exact.error().code == ErrorCode::kAborted;
  if (!differs && recording->replays_exactly()) return exact;

  // A world that is a little different is better than none.
  start.unchecked = true;
  WorldSeed seed = POSED_TRY(RunUpTo(recording, restoration, start));
  seed.warnings.push_back(
      fmt::format("{}; it goes on from its last checkpoint",
                  differs ? exact.error().message : "it was made by another simulation version"));
  return seed;
}

}  // namespace

uint64_t RandomId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

Result<WorldSeed> NewWorld(WorldSettings settings) {
  POSED_TRY(CheckName("world", settings.name));
  if (settings.tick_rate < 1 || settings.tick_rate > World::kMaxTickRate) {
    return Invalid("the tick rate is {}, and must be from 1 to {}", settings.tick_rate,
                   World::kMaxTickRate);
  }
  World world(settings.tick_rate, std::make_shared<Library>());
  History history(settings.tick_rate, settings.history);
  history.Record(Frame());
  return WorldSeed{std::move(settings),
                   RandomId(),
                   {std::move(world), std::move(history)},
                   std::make_shared<EventLog>()};
}

Result<WorldSeed> RestoredWorld(const std::shared_ptr<const Recording>& recording,
                                const Restoration& restoration, const AssetSupply& assets) {
  Result<WorldSeed> seed = Revive(recording, restoration, assets, {});
  if (seed && assets.check_room) POSED_TRY(assets.check_room());
  return seed;
}

Result<WorldSeed> RecoveredWorld(const std::shared_ptr<const Recording>& recording,
                                 const std::string& name, const record::AssetsAtHand& assets) {
  WorldSeed seed = POSED_TRY(Revive(recording, {name}, assets, kRecoveredEvents));
  seed.id = recording->header().world_id;
  seed.continues = true;
  return seed;
}

WorldSeed RelayedWorld(const record::Header& header, record::Checkpoint checkpoint,
                       std::span<const WorldEvent> events) {
  auto log = std::make_shared<EventLog>(checkpoint.state.next_sequence - events.size());
  log->Append(events);
  World world(std::move(checkpoint.state),
              std::make_shared<Library>(std::move(checkpoint.library)));
  Frame frame;
  world.Capture(frame);
  History history(header.tick_rate, {});  // Queries go to the owner.
  history.Record(frame);
  return {.settings = {header.name, header.tick_rate, header.stepped, {}, true},
          .id = header.world_id,
          .simulation = {std::move(world), std::move(history)},
          .events = std::move(log),
          .relayed = true};
}

}  // namespace posed
