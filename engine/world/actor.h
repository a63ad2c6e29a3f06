#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/core/box.h"
#include "engine/core/stored.h"
#include "engine/graph/character.h"
#include "engine/graph/field_set.h"
#include "engine/graph/stack.h"
#include "engine/world/command.h"
#include "engine/world/foot_locks.h"
#include "engine/world/outfit.h"
#include "engine/world/posture.h"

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
  uint32_t teleports = 0;
  std::shared_ptr<const std::vector<std::string>> tags{};  // Sorted. Null for none.

  std::span<const std::string> Tags() const {
    return tags ? std::span(*tags) : std::span<const std::string>();
  }
};

// Everything about one character in a world that changes. It is a plain value, so a copy is a
// snapshot. Wherever a tick is passed, it is the first that will show the change.
class Actor {
 public:
  static constexpr size_t kMaxTags = 32;
  static constexpr size_t kMaxTagBytes = 128;

  static Status CheckTags(std::span<const std::string> tags);

  Actor() = default;  // See POSED_STORED.
  Actor(ActorId id, uint64_t generation, std::shared_ptr<const Character> character,
        const Placement& placement, Tick tick);

  // Starts what its character gives it to play and to wear.
  void Open(Events& events);

  // Any action but those that the world carries out itself. A failure changes nothing.
  Result<Outcome> Apply(const command::Action& action, Tick tick, Events& events);

  // Later plays take their clips from `newer`, if it has the same skeleton, and the same graph
  // unless this has none.
  void Upgrade(const std::shared_ptr<const Character>& newer);

  // Leaves the tick's events in `effects`.
  void Advance(Time step, Tick tick, Effects& effects);

  // Call this before dropping it, so that its windows close.
  void Retire(Events& events) { stack_.Retire(StackContext(events)); }

  // Adds the recipe of its pose.
  void Emit(RecipeBook& book) const;

  void ListWindows(std::vector<WindowPlace>& out) const { stack_.ListWindows(out); }

  // A crowd's state does not fit the cache, and is three pointers deep. So it is asked for a level
  // at a time, each once the last has had time to arrive.
  static void Prefetch(std::span<Actor* const> upcoming);

  const ActorView& view() const { return view_; }
  const Character& character() const { return *character_; }
  const std::shared_ptr<const Character>& shared_character() const { return character_; }
  const Stack& stack() const { return stack_; }
  const Mixer& mixer() const { return stack_.mixer(); }
  const Posture* posture() const { return posture_ ? &*posture_ : nullptr; }  // Null for none.
  const FootLocks* foot_locks() const { return foot_locks_ ? &*foot_locks_ : nullptr; }
  const Outfit& outfit() const { return outfit_; }
  std::span<const FieldState> fields() const { return fields_.states(); }

  // The memory that is this actor's alone.
  size_t bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  bool in_place() const { return view_.root_motion.mode != RootMotionMode::kOff; }
  Stack::Context StackContext(Events& events) const {
    return {*character_, in_place(), events, view_.placement, view_.generation};
  }

  Status Place(const command::Place& place);
  Status SetTags(std::vector<std::string> tags);
  Status SetField(const command::SetField& set, Tick tick);
  Result<Outcome> ApplyClip(const command::ApplyClip& apply, Tick tick, Events& events);
  void EmitBody(RecipeBook& book) const;
  void LockFeet(Time step);
  void Move(const Motion& delta);
  void WriteState(std::span<const Effects::Writer> writers, Tick tick);

  ActorView view_;
  std::shared_ptr<const Character> character_;
  Box<Posture> posture_;
  Box<FootLocks> foot_locks_;
  Outfit outfit_;
  FieldSet fields_;
  Stack stack_;

  POSED_STORED(character_, view_, posture_, foot_locks_, outfit_, fields_, stack_);
};

}  // namespace posed
