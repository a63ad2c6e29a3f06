#include "engine/pose/evaluator.h"
#include "engine/record/log.h"
#include "tests/engine/record/busy_world.h"

namespace posed::test {
namespace {

std::string Save(const World& world) {
  return Must(
      record::WriteSnapshot({.tick_rate = world.tick_rate()}, record::TakeCheckpoint(world)));
}

Result<World> Restore(std::string snapshot) {
  const auto recording = POSED_TRY(record::Recording::Open(std::move(snapshot)));
  return std::move(POSED_TRY(record::Replay::Open(recording, {recording->last_tick()})).world());
}

void Note(const BatchResult& result, Hasher& all) {
  all.Add(result.tick).Add(result.repeated).Add(result.pending).Add(result.ticks_late);
  for (const Result<Outcome>& outcome : result.outcomes) {
    if (!outcome) all.Add(outcome.error().code).AddText(outcome.error().message);
    if (outcome) all.Add(outcome->handle).AddText(outcome->declined ? outcome->declined : "");
  }
}

// A hash of all that anyone could see of a tick.
uint64_t Live(World& world, const Happening& happening) {
  Hasher all;
  if (happening.library) world.SetLibrary(happening.library);
  for (const Batch& batch : happening.batches) Note(Must(world.Apply(batch)), all);
  Frame frame;
  world.Step(frame);
  for (const BatchResult& due : world.due()) Note(due, all);
  for (const WorldEvent& event : frame.events()) {
    all.Add(event.sequence).Add(event.actor).Add(event.what.kind).Add(event.what.time);
    all.AddText(event.what.words->name).AddText(event.what.layer ? *event.what.layer : "");
  }
  for (size_t i = 0; i < frame.size(); ++i) {
    all.AddAll(Evaluate(frame.recipe(i)).model).Add(frame.windows(i).size());
  }
  return all.Add(world.StateHash()).value();
}

struct Seen {
  void Add(const World& world) {
    pending += world.state().pending.by_tick().size();
    events += world.state().waiting_events.size();
    for (const auto& [id, actor] : world.state().actors) {
      settling += actor.stack().inertializing() ? 1 : 0;
      matching += actor.stack().matches() ? 1 : 0;
      locks += actor.foot_locks() != nullptr && actor.foot_locks()->active() ? 1 : 0;
      cloth += actor.outfit().simulated() ? 1 : 0;
      held += actor.mixer().held() != nullptr ? 1 : 0;
      const auto& sets = actor.character().graph().motion_sets;
      outdated += actor.stack().matches() && actor.stack().matching()->set != sets[0] &&
                          actor.stack().matching()->set != sets[1]
                      ? 1
                      : 0;
    }
  }

  size_t pending = 0, events = 0, settling = 0, matching = 0, locks = 0, cloth = 0, held = 0,
         outdated = 0;
};

TEST(Snapshot, SaveStepRestoreStepGivesTheSameAtRandomTicksOfAWorldWithEveryFeature) {
  constexpr size_t kTicks = 150;
  constexpr size_t kFollowed = 12;
  Seen seen;
  for (const uint32_t seed : {1, 2}) {
    BusyScript script(seed);
    World world(BusyScript::kTickRate, script.library());
    std::mt19937 random(seed);
    std::vector<Happening> happenings;
    std::vector<uint64_t> hashes;
    std::map<size_t, std::string> snapshots;
    for (size_t tick = 0; tick < kTicks; ++tick) {
      // Half of each tick's batches come before the snapshot, as they may in a stepped world.
      Happening after = script.Next(world.tick());
      const Happening before{std::exchange(after.library, {}), {after.batches.front()}};
      if (before.library) world.SetLibrary(before.library);
      Must(world.Apply(before.batches.front()));
      if (tick + kFollowed < kTicks && random() % 8 == 0) {
        snapshots[tick] = Save(world);
        seen.Add(world);
      }
      hashes.push_back(Live(world, after));  // Its first batch is now a retry.
      after.library = before.library;
      happenings.push_back(std::move(after));
    }
    for (const auto& [from, snapshot] : snapshots) {
      World restored = Must(Restore(snapshot));
      for (size_t tick = from; tick < from + kFollowed; ++tick) {
        Happening happening = happenings[tick];
        if (const auto library = std::exchange(happening.library, {}); library && tick > from) {
          restored.SetLibrary(library);
        }
        Must(restored.Apply(happening.batches.front()));
        ASSERT_EQ(Live(restored, happening), hashes[tick])
            << "seed " << seed << ", saved after tick " << from << ", on tick " << tick + 1;
      }
    }
  }
  for (const size_t count : {seen.pending, seen.events, seen.settling, seen.matching, seen.locks,
                             seen.cloth, seen.held, seen.outdated}) {
    EXPECT_GT(count, 0);
  }
}

TEST(Snapshot, ARestoredWorldKeepsNoMoreThanItNeedsOfTheLibrary) {
  Library library = *LibraryOf(GraphStick("version: 1"));
  const std::string stick = library.begin()->first;
  library["subject"] = EveryFeature();
  World world(60, std::make_shared<Library>(library));
  Must(world.Apply({{{ActorId{1}, command::Spawn{stick}}}}));
  const World restored = Must(Restore(Save(world)));
  EXPECT_EQ(restored.library().size(), 1);
  EXPECT_EQ(restored.library().at(stick)->version(), library.at(stick)->version());
}

// Its checksums are right, so only the checks of its content stand between it and the engine.
TEST(Snapshot, OneWithAnyByteChangedIsRefusedOrRuns) {
  BusyScript script(3);
  World world(BusyScript::kTickRate, script.library());
  for (int tick = 0; tick < 40; ++tick) Live(world, script.Next(world.tick()));
  WorldState state = world.state();
  state.log = {};
  record::PartWriter writer;
  std::string file;
  const std::string content = Must(record::PackCheckpoint({state}, writer, file));
  record::PartReader parts({script.library()});
  for (size_t offset = 0; offset < file.size(); offset = record::BlockAt(file, offset).end) {
    parts.Index(record::BlockAt(file, offset));
  }
  const record::Checkpoint whole = Must(record::UnpackCheckpoint(content, parts));

  std::mt19937 random(5);
  int refused = 0;
  int ran = 0;
  for (int i = 0; i < 400; ++i) {
    std::string changed = content;
    changed[random() % changed.size()] =
        static_cast<char>(random() % 2 == 0 ? random() % 8 : random());
    Result<record::Checkpoint> read = record::UnpackCheckpoint(changed, parts);
    ++(read ? ran : refused);
    if (!read) continue;
    World mutant(std::move(read->state), script.library());
    for (int tick = 0; tick < 3; ++tick) Live(mutant, {});
  }
  EXPECT_GT(refused, 20);
  EXPECT_GT(ran, 20);
}

}  // namespace
}  // namespace posed::test
