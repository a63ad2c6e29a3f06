#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/world/actor.h"
#include "engine/world/batch_log.h"
#include "engine/world/frame.h"

namespace posed {

// Actors on one fixed tick. It knows no clock, and one thread at a time may use it. The same
// libraries, batches and steps give the same state, whatever the machine.
class World {
 public:
  static constexpr size_t kMaxActors = 200'000;
  static constexpr uint32_t kMaxTickRate = 1000;

  // Commands close windows, and those events wait for the next tick.
  static constexpr size_t kMaxWaitingEvents = 1'000'000;

  // `tick_rate` is from 1 to kMaxTickRate ticks a second.
  World(uint32_t tick_rate, std::shared_ptr<const Library> library);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  Tick tick() const { return tick_; }
  uint32_t tick_rate() const { return tick_rate_; }
  size_t actor_count() const { return actors_.size(); }

  // Valid until the next batch.
  Result<const Actor*> Find(ActorId id) const;

  // Up to `count` actors in order of id, from `first` on.
  std::vector<const Actor*> List(ActorId first, size_t count) const;

  // What spawns and plays draw on from now. See Actor::Upgrade.
  void SetLibrary(std::shared_ptr<const Library> library);

  // Fails only for a batch that is past a limit. Each command has an outcome of its own.
  Result<BatchResult> Apply(const Batch& batch);

  // Advances one tick, and fills `frame` with it. Large worlds are spread over the threads of the
  // caller's oneTBB arena. While the actors stay the same and frames are reused, nothing is
  // allocated.
  void Step(Frame& frame);

  // Fills `frame` with the world as it stands, and no events.
  void Capture(Frame& frame);

  uint64_t StateHash() const;

 private:
  // What each actor was before a batch first touched it, or nothing if it did not exist.
  using Undo = std::map<ActorId, std::optional<Actor>>;

  Result<Outcome> Execute(const Command& command);
  Result<Outcome> Spawn(ActorId id, const command::Spawn& spawn);
  void ApplyAllOrNothing(const Batch& batch, BatchResult& result);
  void Remember(ActorId id, Undo& undo) const;
  void Restore(Undo& undo);
  void Fill(Frame& frame, std::optional<Time> step);
  Time TimeOf(Tick tick) const;

  uint32_t tick_rate_;
  Tick tick_{};
  uint64_t spawns_ = 0;
  uint64_t next_sequence_ = 1;
  std::vector<WorldEvent> waiting_events_;
  std::shared_ptr<const Library> library_;
  std::map<ActorId, Actor> actors_;
  std::vector<Actor*> order_;  // The same actors, for indexing. Empty when out of date.
  BatchLog log_;
};

}  // namespace posed
