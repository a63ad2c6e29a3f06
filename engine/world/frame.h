#pragma once

#include <optional>
#include <vector>

#include "engine/pose/recipe.h"
#include "engine/world/actor.h"

namespace posed {

struct WorldEvent {
  uint64_t sequence = 0;  // Counts from 1 in each world.
  Tick tick{};
  ActorId actor{};
  uint64_t generation = 0;
  Event what;
};

// Moves `events` to the end of `out`, with no sequence numbers yet.
void Attribute(Events& events, const ActorView& actor, Tick tick, std::vector<WorldEvent>& out);

// One tick of a world: its events, and its actors in order of id with the recipes of their poses. A
// frame keeps its assets alive and needs nothing from the world, so any thread may read it at any
// later time.
class Frame {
 public:
  // The actors that one thread fills in at a time.
  static constexpr size_t kChunkActors = 512;

  struct Chunk {
    // Where an actor's share of the arrays below ends.
    struct Ends {
      uint32_t fields = 0;
      uint32_t windows = 0;
    };

    std::vector<ActorView> actors;
    std::vector<Ends> ends;
    RecipeBook recipes;
    std::vector<FieldState> fields;
    std::vector<WindowPlace> windows;

    // Only used while it is filled.
    Effects effects;
    std::vector<WorldEvent> events;

    void Add(const Actor& actor);
  };

  Tick tick() const { return tick_; }
  Time time() const { return time_; }
  size_t size() const { return size_; }

  const ActorView& actor(size_t index) const {
    return chunks_[index / kChunkActors].actors[index % kChunkActors];
  }
  Recipe recipe(size_t index) const {
    return chunks_[index / kChunkActors].recipes[index % kChunkActors];
  }

  // For a reader of every actor.
  std::span<const Chunk> chunks() const { return chunks_; }

  std::span<const FieldState> fields(size_t index) const;
  std::span<const WindowPlace> windows(size_t index) const;

  // Those that commands caused, and then each actor's.
  std::span<const WorldEvent> events() const { return events_; }

  // One past the number of the world's last event so far.
  uint64_t end_sequence() const { return end_sequence_; }

  // The index of the first actor whose id is at least `id`, or size().
  size_t LowerBound(ActorId id) const;
  std::optional<size_t> Find(ActorId id) const;

  // Empties it for `actors` actors. Every chunk but the last must then be filled.
  std::span<Chunk> Reset(Tick tick, Time time, size_t actors);

  // Once the chunks are filled: takes the events in `earlier` and then theirs, and numbers them.
  void GatherEvents(std::vector<WorldEvent>& earlier, uint64_t first_sequence);

  // Empties it and lets go of its assets, keeping its memory.
  void Release();

 private:
  Tick tick_{};
  Time time_{};
  size_t size_ = 0;
  std::vector<Chunk> chunks_;
  std::vector<WorldEvent> events_;
  uint64_t end_sequence_ = 1;
};

}  // namespace posed
