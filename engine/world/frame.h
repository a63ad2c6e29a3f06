#pragma once

#include <optional>
#include <vector>

#include "engine/pose/recipe.h"
#include "engine/world/actor.h"

namespace posed {

// One tick of a world: its actors in order of id, each with the recipe of its pose. A frame keeps
// its assets alive and needs nothing from the world, so any thread may read it at any later time.
class Frame {
 public:
  // The actors that one thread fills in at a time.
  static constexpr size_t kChunkActors = 512;

  struct Chunk {
    std::vector<ActorView> actors;
    RecipeBook recipes;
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

  // The index of the first actor whose id is at least `id`, or size().
  size_t LowerBound(ActorId id) const;
  std::optional<size_t> Find(ActorId id) const;

  // Empties it for `actors` actors. Every chunk but the last must then be filled.
  std::span<Chunk> Reset(Tick tick, Time time, size_t actors);

  // Empties it and lets go of its assets, keeping its memory.
  void Release();

 private:
  Tick tick_{};
  Time time_{};
  size_t size_ = 0;
  std::vector<Chunk> chunks_;
};

}  // namespace posed
