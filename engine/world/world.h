#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/world/actor.h"
#include "engine/world/batch_log.h"
#include "engine/world/frame.h"
#include "engine/world/pending_batches.h"

namespace posed {

// All that changes in a world. It is a plain value, so a copy is a snapshot.
struct WorldState {
  uint32_t tick_rate = 60;  // From 1 to World::kMaxTickRate ticks a second.
  Tick tick{};
  uint64_t spawns = 0;
  uint64_t next_sequence = 1;
  std::vector<WorldEvent> waiting_events{};
  std::map<ActorId, Actor> actors{};
  BatchLog log{};
  PendingBatches pending{};
  std::vector<BatchResult> due{};  // Of the pending batches that were applied for one tick.
};

// Actors on one fixed tick. It knows no clock, and one thread at a time may use it. The same
// libraries, batches and steps give the same state, whatever the machine.
class World {
 public:
  static constexpr size_t kMaxActors = 200'000;
  static constexpr uint32_t kMaxTickRate = 1000;

  // Commands close windows, and those events wait for the next tick.
  static constexpr size_t kMaxWaitingEvents = 1'000'000;

  World(uint32_t tick_rate, std::shared_ptr<const Library> library)
      : World(WorldState{tick_rate}, std::move(library)) {}
  // Its actors keep their characters until the library is next set.
  World(WorldState state, std::shared_ptr<const Library> library)
      : state_(std::move(state)), library_(std::move(library)) {}
  World(World&&) noexcept = default;
  World& operator=(World&&) noexcept = default;
  ~World() = default;

  Tick tick() const { return state_.tick; }
  uint32_t tick_rate() const { return state_.tick_rate; }
  size_t actor_count() const { return state_.actors.size(); }
  const WorldState& state() const { return state_; }
  const Library& library() const { return *library_; }

  // Valid until the next batch.
  Result<const Actor*> Find(ActorId id) const;

  // Up to `count` actors in order of id, from `first` on.
  std::vector<const Actor*> List(ActorId first, size_t count) const;

  // What spawns and plays draw on from now. See Actor::Upgrade.
  void SetLibrary(std::shared_ptr<const Library> library);

  // Fails only for a batch that is past a limit, or late and would rather fail; that changes
  // nothing, and nor does a repeat. Each command has an outcome of its own. The batches for one
  // tick are applied in the order that they came.
  Result<BatchResult> Apply(const Batch& batch);

  // Advances one tick, and fills `frame` with it. Large worlds are spread over the threads of the
  // caller's oneTBB arena. While the actors stay the same and frames are reused, nothing is
  // allocated.
  void Step(Frame& frame);

  // Straight after a step: the results of the batches that had been pending for that tick.
  std::span<const BatchResult> due() const { return state_.due; }

  // Fills `frame` with the world as it stands, and no events.
  void Capture(Frame& frame);

  uint64_t StateHash() const;

 private:
  // What each actor was before a batch first touched it, or nothing if it did not exist.
  using Undo = std::map<ActorId, std::optional<Actor>>;

  void ApplyDue();
  BatchResult Execute(const Batch& batch, Tick received);
  Result<Outcome> Execute(const Command& command);
  Result<Outcome> Spawn(ActorId id, const command::Spawn& spawn);
  void ApplyAllOrNothing(const Batch& batch, BatchResult& result);
  void Remember(ActorId id, Undo& undo) const;
  void Restore(Undo& undo);
  void Fill(Frame& frame, std::optional<Time> step);
  Time TimeOf(Tick tick) const;

  WorldState state_;
  std::shared_ptr<const Library> library_;
  std::vector<Actor*> order_;  // The actors, for indexing. Empty when out of date.
};

}  // namespace posed
