#include <algorithm>
#include <set>

#include "engine/graph/compile_flatten.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxMachines = 64;

// Adds the states that its default or an entry point leads to, and those that hold them.
void AddReachable(const FlatMachine& flat, std::set<const written::State*>& reachable) {
  const Machine& machine = flat.machine;
  std::vector<bool> seen(machine.states.size());
  std::vector<int> pending = {machine.start};
  for (const auto& [name, leaf] : machine.entries) pending.push_back(leaf);
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    if (index == kNoState || seen[index]) continue;
    seen[index] = true;
    reachable.insert(flat.states[index]);
    pending.push_back(machine.states[index].parent);
    for (const int exit : machine.states[index].exits) {
      pending.push_back(machine.transitions[exit].to);
    }
  }
}

void WarnOfLateExits(Context& context, const FlatMachine& flat) {
  const Machine& machine = flat.machine;
  std::vector<bool> warned(machine.transitions.size());
  for (size_t index = 0; index < machine.states.size(); ++index) {
    if (machine.states[index].loop != Loop::kOnce) continue;
    for (const int exit : machine.states[index].exits) {
      const double time = machine.transitions[exit].exit_time.value_or(0);
      if (time <= 1 || warned[exit]) continue;
      warned[exit] = true;
      context.Warn(flat.transitions[exit]->line,
                   "state {} plays once, so it never reaches exit time {}; 1 is its end",
                   Quoted(flat.states[index]->name.text), time);
    }
  }
}

// The transition by which a state is left in no time unless another comes first, if there is one.
std::optional<int> InstantExit(const Machine& machine, int state) {
  for (const int exit : machine.states[state].exits) {
    const Transition& transition = machine.transitions[exit];
    if (!transition.conditions.empty() || transition.exit_time) continue;
    return transition.duration == Time::zero() ? std::optional(exit) : std::nullopt;
  }
  return std::nullopt;
}

void WarnOfInstantCycles(Context& context, const FlatMachine& flat) {
  const Machine& machine = flat.machine;
  const int count = static_cast<int>(machine.states.size());
  std::vector<int> reached_from(count, kNoState);
  for (int start = 0; start < count; ++start) {
    int state = start;
    while (state != kNoState && reached_from[state] == kNoState) {
      reached_from[state] = start;
      const std::optional<int> exit = InstantExit(machine, state);
      state = exit ? machine.transitions[*exit].to : kNoState;
    }
    if (state == kNoState || reached_from[state] != start) continue;

    // Its first line names the cycle, however it was entered.
    std::vector<written::Line> lines;
    for (int at = state; lines.empty() || at != state;) {
      const int exit = InstantExit(machine, at).value();
      lines.push_back(flat.transitions[exit]->line);
      at = machine.transitions[exit].to;
    }
    context.Warn(std::ranges::min(lines),
                 "this transition is in a cycle with no condition, exit time or duration, so the "
                 "machine never rests");
  }
}

}  // namespace

Status AddMachines(Context& context) {
  const std::vector<written::Machine>& machines = context.source().machines;
  POSED_TRY(context.Limit(machines, "machines", kMaxMachines));
  Catalogue<const written::Machine*> all;
  for (const written::Machine& machine : machines) all.Add(machine.name.text, &machine);

  std::set<const written::State*> reachable;
  for (const written::Machine& machine : machines) {
    FlatMachine flat = POSED_TRY(Flatten(context, all, machine));
    AddReachable(flat, reachable);
    WarnOfLateExits(context, flat);
    WarnOfInstantCycles(context, flat);
    context.graph().machines.Add(machine.name.text, std::move(flat.machine));
  }
  for (const written::Machine& machine : machines) {
    for (const written::State& state : machine.states) {
      if (reachable.contains(&state)) continue;
      context.Warn(state.name.line,
                   "state {} of machine {} cannot be reached from the default or an entry point",
                   Quoted(state.name.text), Quoted(machine.name.text));
    }
  }
  return {};
}

}  // namespace posed::compile
