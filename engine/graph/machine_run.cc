#include "engine/graph/machine_run.h"

#include <algorithm>
#include <cmath>

namespace posed {
namespace {

// In passes. An exit time that falls on a tick must not be missed by rounding.
constexpr double kSlack = 1e-9;

void Tell(EventKind kind, const Machine& machine, int state, Events& events) {
  events.push_back({.kind = kind, .index = static_cast<uint32_t>(state), .words = machine.words});
}

// The innermost state that holds both, which may be kNoState. Parents come before their children.
int Around(const Machine& machine, int a, int b) {
  a = machine.states[a].parent;
  b = machine.states[b].parent;
  while (a != b) {
    int& deeper = a > b ? a : b;
    deeper = machine.states[deeper].parent;
  }
  return a;
}

void TellLeft(const Machine& machine, int state, int within, Events& events) {
  for (; state != within; state = machine.states[state].parent) {
    Tell(EventKind::kStateLeft, machine, state, events);
  }
}

void TellEntered(const Machine& machine, int state, int within, Events& events) {
  const auto first = std::ssize(events);
  for (; state != within; state = machine.states[state].parent) {
    Tell(EventKind::kStateEntered, machine, state, events);
  }
  std::reverse(events.begin() + first, events.end());
}

bool MayInterrupt(const Transition& next, const Transition& under_way) {
  using enum Transition::Interruption;
  return under_way.interruption == kAny ||
         (under_way.interruption == kHigherPriority && next.priority > under_way.priority);
}

}  // namespace

const Transition* MachineRun::Choose(const Machine& machine, const ParameterSet& parameters,
                                     const Voice* voice, std::span<const int> avoid) const {
  const State& state = machine.states[state_];
  for (const int index : state.exits) {
    const Transition& next = machine.transitions[index];
    if (!parameters.Meet(next.conditions)) continue;
    if (next.exit_time && !Reached(*next.exit_time, voice != nullptr && voice->loops(), voice)) {
      continue;
    }
    const Crossing* under_way = crossing(machine);
    if (under_way && !MayInterrupt(next, machine.transitions[under_way->transition])) continue;
    if (std::ranges::find(avoid, next.to) == avoid.end()) return &next;
  }
  return nullptr;
}

double MachineRun::Passes(const Voice* voice) const {
  return voice != nullptr && voice->has_passes() ? voice->Passes() : ToSeconds(time_);
}

bool MachineRun::Reached(double exit_time, bool loops, const Voice* voice) const {
  double before = passes_before_;
  double now = Passes(voice);
  if (voice != nullptr && voice->has_passes() && voice->speed().backwards()) {
    before = -before;
    now = loops ? -now : 1 - now;
  }
  exit_time -= kSlack;
  if (!loops || exit_time > 1 || exit_time <= 0) return now >= exit_time;
  return std::floor(now - exit_time) > std::floor(before - exit_time);
}

void MachineRun::Enter(const Graph& graph, int machine, int leaf, Crossing crossing,
                       Events& events) {
  if (machine != machine_) Stop(graph, events);
  const Machine& definition = graph.machines[machine];
  const int within = running() ? Around(definition, state_, leaf) : kNoState;
  TellLeft(definition, state_, within, events);
  TellEntered(definition, leaf, within, events);
  machine_ = static_cast<int16_t>(machine);
  state_ = static_cast<int16_t>(leaf);
  crossing_ = crossing;
  time_ = Time::zero();
}

void MachineRun::Stop(const Graph& graph, Events& events) {
  if (running()) TellLeft(graph.machines[machine_], state_, kNoState, events);
  *this = {};
}

void MachineRun::Hash(Hasher& hasher) const {
  hasher.Add(time_).Add(passes_before_).Add(machine_).Add(state_);
  hasher.Add(crossing_.transition).Add(crossing_.from).Add(crossing_.inertialized);
}

}  // namespace posed
