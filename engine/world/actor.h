#pragma once

#include <memory>

#include "engine/graph/character.h"
#include "engine/graph/mixer.h"
#include "engine/world/command.h"

namespace posed {

// Who and where an actor is, on one tick.
struct ActorView {
  ActorId id{};
  uint64_t generation = 0;
  const Character* character = nullptr;
  Placement placement;
};

// Everything about one character in a world that changes. It is a plain value, so a copy is a
// snapshot.
class Actor {
 public:
  Actor(ActorId id, uint64_t generation, std::shared_ptr<const Character> character,
        const Placement& placement);

  // Any action but those that the world carries out itself. A failure changes nothing.
  Result<Outcome> Apply(const command::Action& action);

  // Later plays take their clips from `newer`, if it has the same skeleton.
  void Upgrade(const std::shared_ptr<const Character>& newer);

  void Advance(Time step) { mixer_.Advance(step); }

  // Adds the recipe of its pose.
  void Emit(RecipeBook& book) const;

  ActorView view() const { return {id_, generation_, character_.get(), placement_}; }
  const Character& character() const { return *character_; }
  const Mixer& mixer() const { return mixer_; }

  // The memory that is this actor's alone.
  size_t bytes() const { return sizeof(*this) + mixer_.heap_bytes(); }
  void Hash(Hasher& hasher) const;

 private:
  ActorId id_;
  uint64_t generation_;
  std::shared_ptr<const Character> character_;
  Placement placement_;
  Mixer mixer_;
};

}  // namespace posed
