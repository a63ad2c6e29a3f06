#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/graph/character.h"
#include "engine/graph/field_set.h"
#include "engine/graph/mixer.h"
#include "engine/world/command.h"

namespace posed {

// In the actor's own frame, before its scale.
struct RootMotion {
  RootMotionMode mode = RootMotionMode::kOff;
  Motion delta;  // Of the last tick.
  Motion total;  // Of all ticks, one after another.
};

// Who and where an actor is, on one tick.
struct ActorView {
  ActorId id{};
  uint64_t generation = 0;
  const Character* character = nullptr;
  Placement placement;
  RootMotion root_motion;
};

// Everything about one character in a world that changes. It is a plain value, so a copy is a
// snapshot. Wherever a tick is passed, it is the first that will show the change.
class Actor {
 public:
  Actor(ActorId id, uint64_t generation, std::shared_ptr<const Character> character,
        const Placement& placement, Tick tick);

  // Any action but those that the world carries out itself. A failure changes nothing.
  Result<Outcome> Apply(const command::Action& action, Tick tick, Events& events);

  // Later plays take their clips from `newer`, if it has the same skeleton.
  void Upgrade(const std::shared_ptr<const Character>& newer);

  // Leaves the tick's events in `effects`.
  void Advance(Time step, Tick tick, Effects& effects);

  // Call this before dropping it, so that its windows close.
  void Retire(Events& events) { mixer_.Reset(events); }

  // Adds the recipe of its pose.
  void Emit(RecipeBook& book) const;

  void ListWindows(std::vector<WindowPlace>& out) const { mixer_.ListWindows(out); }

  const ActorView& view() const { return view_; }
  const Character& character() const { return *character_; }
  const Mixer& mixer() const { return mixer_; }
  std::span<const FieldState> fields() const { return fields_.states(); }

  // The memory that is this actor's alone.
  size_t bytes() const { return sizeof(*this) + mixer_.heap_bytes() + fields_.heap_bytes(); }
  void Hash(Hasher& hasher) const;

 private:
  Status SetField(const command::SetField& set, Tick tick);
  Result<Outcome> ApplyClip(const command::ApplyClip& apply, Tick tick);
  void Move(const Motion& delta);
  void WriteState(std::span<const Effects::Writer> writers, Tick tick);

  ActorView view_;
  std::shared_ptr<const Character> character_;
  Mixer mixer_;
  FieldSet fields_;
};

}  // namespace posed
