#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "engine/pose/evaluator.h"
#include "engine/world/world.h"
#include "tests/support/results.h"

namespace posed::test {

inline std::shared_ptr<const Library> LibraryOf(const std::shared_ptr<const Character>& character) {
  return std::make_shared<Library>(Library{{character->name(), character}});
}

// A world of 60 ticks a second with one actor in it, at tick 0.
class Stage {
 public:
  static constexpr ActorId kActor{1};

  explicit Stage(const std::shared_ptr<const Character>& character, uint32_t tick_rate = 60)
      : world_(tick_rate, LibraryOf(character)) {
    Do(command::Spawn{character->name()});
  }

  Result<Outcome> Try(command::Action action) {
    return Must(world_.Apply({{{kActor, std::move(action)}}})).outcomes[0];
  }
  Handle Do(command::Action action) { return Must(Try(std::move(action))).handle; }

  void Run(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      world_.Step(frame_);
      events_.insert(events_.end(), frame_.events().begin(), frame_.events().end());
    }
  }

  // Those since the last call.
  std::vector<WorldEvent> TakeEvents() { return std::exchange(events_, {}); }

  Pose pose() {
    Frame now;
    world_.Capture(now);
    return Evaluate(now.recipe(0));
  }

  World& world() { return world_; }
  const Frame& frame() const { return frame_; }
  const Actor& actor() const { return *Must(world_.Find(kActor)); }

 private:
  World world_;
  Frame frame_;
  std::vector<WorldEvent> events_;
};

}  // namespace posed::test
