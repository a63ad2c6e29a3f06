// 100,000 random commands, good and bad, at a crowd with every feature of the graph.

#include "tests/engine/world/random_commands.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "engine/pose/vector_target.h"

namespace posed::test {
namespace {

constexpr int kActors = 2100;  // Enough to be spread over threads.
constexpr int kStride = 3;     // Commands go to every third.
constexpr int kTicks = 50;
constexpr int kCommandsATick = 2000;
constexpr int kTickRate = 10;

// Whatever opens must close, once: windows, and states.
class Ledger {
 public:
  void Note(const WorldEvent& event) {
    const Event& what = event.what;
    const Key key{event.generation, what.layer.get(), what.handle, what.words.get(), what.index};
    if (what.kind == EventKind::kWindowOpened || what.kind == EventKind::kStateEntered) {
      EXPECT_TRUE(open_.insert(key).second) << "opened twice, by event " << event.sequence;
    } else if (what.kind == EventKind::kWindowClosed || what.kind == EventKind::kStateLeft) {
      EXPECT_EQ(open_.erase(key), 1U) << "closed unopened, by event " << event.sequence;
      ++closed_;
    }
  }

  size_t open() const { return open_.size(); }
  size_t closed() const { return closed_; }

 private:
  using Key = std::tuple<uint64_t, const void*, Handle, const void*, uint32_t>;
  std::set<Key> open_;
  size_t closed_ = 0;
};

// At most 16 clips in the mixer, each with two steps, and three blends of three in each slot.
void ExpectBoundedAndFinite(const Recipe& recipe, const Pose& pose) {
  constexpr size_t kSlots = 4;
  ASSERT_LE(recipe.samples.size(), 16 + kSlots * 9);
  ASSERT_LE(recipe.steps.size(), 2 + 2 * 16 + kSlots * 6);
  ASSERT_LE(recipe.adjustments.size(), 16 + 16 + 2 * Graph::kMaxChains + 2 + 3 + 2);
  ASSERT_TRUE(std::ranges::all_of(pose.model, [](const Affine& m) { return IsFinite(m); }));
  ASSERT_TRUE(std::ranges::all_of(pose.curves, [](float c) { return std::isfinite(c); }));
}

struct Trace {
  std::vector<uint64_t> states;  // A hash for each tick, with its events.
  uint64_t poses = 0;            // Zero if nobody watched.
};

Batch ForAll(const command::Action& action) {
  Batch batch;
  for (uint64_t id = 1; id <= kActors; ++id) batch.commands.push_back({ActorId{id}, action});
  return batch;
}

Trace Simulate(int threads, bool watched) {
  World world(kTickRate, LibraryOf(EveryFeature()));
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena arena(threads);
  RandomCommands commands(4, kActors / kStride, kStride);
  Ledger ledger;
  Frame frame;
  Hasher poses;
  Trace trace;
  std::map<size_t, int> done;  // By kind of command.
  // Two handles of one mixer are seldom guessed, so each Play is followed by a fade from the last.
  std::map<ActorId, Handle> last_played;
  Batch fades;
  Must(world.Apply(ForAll(command::Spawn{"subject"})));
  for (int tick = 0; tick <= kTicks; ++tick) {
    Batch batch = tick == kTicks ? ForAll(command::Despawn{}) : std::exchange(fades, {});
    while (tick < kTicks && batch.commands.size() < kCommandsATick)
      batch.commands.push_back(commands.Next());
    const BatchResult result = Must(world.Apply(batch));
    for (size_t i = 0; i < batch.commands.size(); ++i) {
      if (!result.outcomes[i]) continue;
      const auto& [actor, action] = batch.commands[i];
      ++done[action.index()];
      if (!std::holds_alternative<command::Play>(action)) continue;
      const Handle played = result.outcomes[i]->handle;
      const Handle last = std::exchange(last_played[actor], played);
      fades.commands.push_back({actor, command::CrossFade{last, played, 0.3}});
    }
    arena.execute([&] { world.Step(frame); });
    Hasher state;
    for (const WorldEvent& event : frame.events()) {
      ledger.Note(event);
      state.Add(event.actor).Add(event.what.kind).Add(event.what.time).Add(event.what.weight);
    }
    trace.states.push_back(state.Add(world.StateHash()).value());
    for (size_t i = 0; watched && i < frame.size(); ++i) {
      if (Number(frame.actor(i).id) % kStride != 1) continue;  // The others get no commands.
      const Pose pose = Evaluate(frame.recipe(i));
      ExpectBoundedAndFinite(frame.recipe(i), pose);
      if (::testing::Test::HasFatalFailure()) return trace;
      poses.AddAll(pose.model);
    }
  }
  EXPECT_EQ(ledger.open(), 0U);
  EXPECT_GT(ledger.closed(), 10'000U);
  // Every kind of command succeeded, but for Malformed and SetField.
  EXPECT_EQ(done.size(), std::variant_size_v<command::Action> - 2)
      << ::testing::PrintToString(done);
  trace.poses = poses.value();
  return trace;
}

TEST(RandomCommands, PosesStayFiniteWindowsCloseAndNothingButTheCommandsChangesTheState) {
  const Trace first = Simulate(1, true);
  ASSERT_FALSE(HasFailure());
  EXPECT_EQ(Simulate(1, false).states, first.states);
  EXPECT_EQ(Simulate(4, false).states, first.states);
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    const Trace trace = Simulate(4, true);
    EXPECT_EQ(trace.states, first.states) << target;
    EXPECT_EQ(trace.poses, first.poses) << target;
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

}  // namespace
}  // namespace posed::test
