// A state machine as it is compiled: nested machines are written out, and names are indices.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/blend_space.h"
#include "engine/graph/default_fade.h"

namespace posed {

struct MotionSet;

inline constexpr int kNoState = -1;

struct State {
  // With nothing, it shows what lies beneath.
  using Source = std::variant<std::monostate, std::shared_ptr<const Animation>,
                              std::shared_ptr<const BlendSpace>, std::shared_ptr<const MotionSet>>;

  std::string path;       // The names from the outermost machine inwards, joined by '/'.
  int parent = kNoState;  // The state that holds its machine, if that is nested.
  int leaf = 0;           // Where entering it ends up: itself, unless it holds a machine.

  // The rest is for leaves.
  Source source{};
  Loop loop = Loop::kRepeat;            // A blend space or a motion set repeats.
  Speed speed{};                        // Times the speeds of the states around it.
  std::vector<int> speed_parameters{};  // Floats that multiply it: its own, and theirs.
  std::vector<int> exits{};  // Every transition that can leave it, in the order they are tried.
};

struct Transition {
  using Interruption = InterruptedBy;

  int from = kNoState;   // As it was written, so maybe no leaf. kNoState is any state of `scope`.
  int scope = kNoState;  // The state that holds the machine it was written in, if that is nested.
  int to = 0;            // A leaf.
  std::vector<Condition> conditions{};  // All must hold.
  std::optional<double> exit_time{};    // In passes of the leaf that it leaves.
  int priority = 0;
  Time duration = kDefaultFade;
  Easing easing = Easing::kLinear;
  bool inertialize = false;
  bool sync = false;
  Interruption interruption = Interruption::kAny;
};

struct Machine {
  std::string name;
  std::vector<State> states;  // Each after its parent.
  std::vector<Transition> transitions;
  int start = 0;         // A leaf.
  bool matches = false;  // A state plays a motion set, so only the base can run it.
  // Leaves by entry point. Those of a nested machine have its state's path and '/' in front.
  std::map<std::string, int, std::less<>> entries;
  std::map<std::string, int, std::less<>> by_path;  // Every state.
  std::shared_ptr<const EventWords> words;  // Its name, and the path of each state as a payload.
};

}  // namespace posed
