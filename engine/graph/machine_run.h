#pragma once

#include <span>

#include "engine/core/stored.h"
#include "engine/graph/graph.h"
#include "engine/graph/voice.h"

namespace posed {

// Where one actor is in one state machine. It chooses transitions and reports states, and leaves
// the playing to its slot. Wherever a `voice` is passed, it is what the state plays, if anything.
class MachineRun {
 public:
  // A transition that has fired.
  struct Crossing {
    int transition = -1;  // Its index.
    int from = kNoState;
    bool inertialized = false;
  };

  bool running() const { return machine_ >= 0; }
  int machine() const { return machine_; }  // An index into the graph's.
  int state() const { return state_; }
  Time time_in_state() const { return time_; }

  // The one that led to this state, until its duration is over.
  const Crossing* crossing(const Machine& machine) const {
    const bool under_way =
        crossing_.transition >= 0 && time_ < machine.transitions[crossing_.transition].duration;
    return under_way ? &crossing_ : nullptr;
  }

  // The first transition that is ready, and does not lead to one of `avoid`.
  const Transition* Choose(const Machine& machine, const ParameterSet& parameters,
                           const Voice* voice, std::span<const int> avoid) const;

  // Leaves whatever state it is in, of any machine, and enters `leaf`.
  void Enter(const Graph& graph, int machine, int leaf, Crossing crossing, Events& events);
  void Stop(const Graph& graph, Events& events);

  // Call this before the voice advances, and with no step after it is placed anew.
  void Advance(Time step, const Voice* voice) {
    passes_before_ = Passes(voice);
    time_ += step;
  }

  void Hash(Hasher& hasher) const;

 private:
  double Passes(const Voice* voice) const;
  bool Reached(double exit_time, bool loops, const Voice* voice) const;

  Time time_{};
  double passes_before_ = 0;  // Before the last tick.
  Crossing crossing_;
  int16_t machine_ = -1;
  int16_t state_ = kNoState;

  POSED_STORED(time_, passes_before_, crossing_, machine_, state_);
};

}  // namespace posed
