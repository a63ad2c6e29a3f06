// A stack's state machines and parameters.

#include <array>
#include <cmath>

#include "engine/core/overloaded.h"
#include "engine/graph/arguments.h"
#include "engine/graph/stack_cut.h"

namespace posed {
namespace {

// Instant transitions follow one another within a tick, but no more often than this, and never
// back to a state that the tick has been in.
constexpr size_t kMaxTransitionsInATick = 8;

Result<int> FindIn(const Machine& machine, const std::map<std::string, int, std::less<>>& names,
                   std::string_view kind, std::string_view name) {
  if (const auto found = names.find(name); found != names.end()) return found->second;
  return NotFound("state machine {} has no {} {}{}", Quoted(machine.name), kind, Quoted(name),
                  SuggestKey(name, names));
}

}  // namespace

void Stack::Open(const Context& context) {
  const Graph& graph = context.graph();
  const auto open = [&](int index, const Opening& opening) {
    const Overloaded start{
        [](std::monostate) {},
        [&](const std::shared_ptr<const Animation>& clip) {
          Replace(index, ClipVoice(clip, WayToLoop(*clip), {}), {}, context);
        },
        [&](const std::shared_ptr<const BlendSpace>& space) {
          Replace(index, BlendVoice(space), {}, context);
        },
        [&](const std::shared_ptr<const MotionSet>& set) {
          Replace(index, MatchedVoice(set, context), {}, context);
        },
        [&](int machine) {
          StartState(index, machine, graph.machines[machine].start, {}, context);
        },
    };
    std::visit(start, opening);
  };
  open(kBase, graph.opening);
  for (int i = 0; i < graph.layers.size(); ++i) open(kFirstLayer + i, graph.layers[i].opening);
}

Speed Stack::StateSpeed(const State& state) const {
  if (state.speed_parameters.empty()) return state.speed;
  double factor = state.speed.factor();
  for (const int parameter : state.speed_parameters) factor *= parameters_[parameter];
  return Speed(factor);
}

std::optional<Voice> Stack::StateVoice(const State& state, std::optional<double> phase,
                                       const Context& context) {
  if (const auto* set = std::get_if<std::shared_ptr<const MotionSet>>(&state.source)) {
    return MatchedVoice(*set, context);
  }
  if (const auto* space = std::get_if<std::shared_ptr<const BlendSpace>>(&state.source)) {
    return BlendVoice(*space, StateSpeed(state), phase.value_or(0));
  }
  const auto* clip = std::get_if<std::shared_ptr<const Animation>>(&state.source);
  if (clip == nullptr) return std::nullopt;
  std::optional<Time> start;
  if (phase) start = (*clip)->timeline().TimeOfPhase(*phase);
  return ClipVoice(*clip, state.loop, StateSpeed(state), start);
}

void Stack::RunTransitions(int index, const Context& context) {
  const Graph& graph = context.graph();
  Slot& slot = slots_[index];
  MachineRun& run = slot.machine;
  const Machine& machine = graph.machines[run.machine()];
  std::array<int, kMaxTransitionsInATick + 1> visited;  // NOLINT: filled as far as it is read.
  for (size_t taken = 0; taken < kMaxTransitionsInATick; ++taken) {
    visited[taken] = run.state();
    const Voice* voice = slot.fader.current();
    const Transition* next = run.Choose(machine, parameters_, voice,
                                        std::span(visited).first(taken > 0 ? taken + 1 : 0));
    if (next == nullptr) break;
    parameters_.Consume(next->conditions, graph.parameters.items());
    const auto phase =
        next->sync && voice != nullptr ? std::optional(voice->Phase()) : std::nullopt;
    const bool inertialized = Change(index, StateVoice(machine.states[next->to], phase, context),
                                     {next->duration, next->easing, next->sync}, context,
                                     next->inertialize ? Blend::kInertialize : Blend::kBySwitch);
    const auto number = static_cast<int>(next - machine.transitions.data());
    run.Enter(graph, run.machine(), next->to, {number, run.state(), inertialized}, context.events);
    run.Advance({}, slot.fader.current());
    if (next->duration > Time::zero()) break;
  }
  const State& state = machine.states[run.state()];
  if (Voice* voice = slot.fader.current(); voice != nullptr && !state.speed_parameters.empty()) {
    voice->set_speed(StateSpeed(state));
  }
}

void Stack::StartState(int index, int machine, int leaf, Time fade, const Context& context,
                       Blend blend) {
  const Graph& graph = context.graph();
  const LayerEvents named(index, context);
  Slot& slot = OpenSlot(index, graph);
  MachineRun& run = slot.machine;
  if (run.machine() == machine && run.state() == leaf && slot.changing() && fade > Time::zero()) {
    return;
  }
  slot.fader.Reserve();
  run.Enter(graph, machine, leaf, {}, context.events);
  Change(index, StateVoice(graph.machines[machine].states[leaf], {}, context), {fade}, context,
         blend);
  run.Advance({}, slot.fader.current());
}

Outcome Stack::PlayLeaf(int machine, int leaf, Time fade, const Context& context) {
  const State& state = context.graph().machines[machine].states[leaf];
  if (state.loop == Loop::kOnce &&
      std::holds_alternative<std::shared_ptr<const Animation>>(state.source)) {
    if (Playing(kOneShot)) return {.declined = kOneShotPlaying};
    Outcome outcome = StartShot(kOneShot, *StateVoice(state, {}, context), fade, fade, context);
    slots_[kOneShot].shot_machine = static_cast<int16_t>(machine);
    slots_[kOneShot].shot_state = static_cast<int16_t>(leaf);
    return outcome;
  }
  StartState(kBase, machine, leaf, fade, context);
  const Voice* voice = slots_[kBase].fader.current();
  return {voice != nullptr ? voice->handle() : Handle::kNone};
}

Result<int> Stack::FindMachine(const Graph& graph, std::string_view name) const {
  if (!name.empty()) return graph.machines.Find("state machine", name);
  if (graph.machines.size() == 0) return NotFound("this character has no state machine");
  if (!slots_.empty() && slots_[kBase].machine.running()) return slots_[kBase].machine.machine();
  const int* opening = std::get_if<int>(&graph.opening);
  return opening != nullptr ? *opening : 0;
}

Result<Outcome> Stack::Apply(const command::RunMachine& run, const Context& context) {
  const int index = POSED_TRY(FindSlot(context.graph(), run.layer, kBase));
  const int number = POSED_TRY(FindMachine(context.graph(), run.machine));
  const Machine& machine = context.graph().machines[number];
  if (machine.matches && index != kBase) {
    return Invalid("state machine {} plays a motion set, and only the base can",
                   Quoted(machine.name));
  }
  const int leaf = run.entry.empty()
                       ? machine.start
                       : POSED_TRY(FindIn(machine, machine.entries, "entry point", run.entry));
  StartState(index, number, leaf, POSED_TRY(ToFadeTime(run.fade)), context);
  return Outcome{};
}

Result<Outcome> Stack::Apply(const command::PlayState& play, const Context& context) {
  const int number = POSED_TRY(FindMachine(context.graph(), play.machine));
  const Machine& machine = context.graph().machines[number];
  const int state = POSED_TRY(FindIn(machine, machine.by_path, "state", play.state));
  return PlayLeaf(number, machine.states[state].leaf, POSED_TRY(ToFadeTime(play.fade)), context);
}

Result<Outcome> Stack::Apply(const command::Enter& enter, const Context& context) {
  const int number = POSED_TRY(FindMachine(context.graph(), enter.machine));
  const Machine& machine = context.graph().machines[number];
  const int leaf = POSED_TRY(FindIn(machine, machine.entries, "entry point", enter.entry));
  return PlayLeaf(number, leaf, POSED_TRY(ToFadeTime(enter.fade)), context);
}

Result<Outcome> Stack::Apply(const command::SetParameter& set, const Context& context) {
  const Catalogue<Parameter>& declared = context.graph().parameters;
  const int index = POSED_TRY(declared.Find("parameter", set.name));
  return ToOutcome(parameters_.Set(index, declared[index], set.value));
}

Result<Outcome> Stack::Apply(const command::Trigger& trigger, const Context& context) {
  const Catalogue<Parameter>& declared = context.graph().parameters;
  const int index = POSED_TRY(declared.Find("parameter", trigger.name));
  if (declared[index].type != Parameter::Type::kTrigger) {
    return Invalid("parameter {} is not a trigger; give it a value", Quoted(trigger.name));
  }
  return ToOutcome(parameters_.Set(index, declared[index], true));
}

Result<Outcome> Stack::Apply(const command::SetBlendParameter& set, const Context& context) {
  const Catalogue<Parameter>& declared = context.graph().parameters;
  const int parameter = POSED_TRY(declared.Find("parameter", set.name));
  const auto reads_it = [parameter](const Slot& slot) {
    const Voice* voice = slot.fader.current();
    return voice != nullptr && voice->blend() != nullptr &&
           std::ranges::count(voice->blend()->space().parameters, parameter) > 0;
  };
  if (std::ranges::none_of(slots_, reads_it)) {
    return Fail(ErrorCode::kWrongState,
                "no blend space that is playing reads parameter {}; select one first",
                Quoted(set.name));
  }
  POSED_TRY(parameters_.Set(parameter, declared[parameter], set.value));
  for (int index = 0; index <= last_slot(); ++index) {
    if (!reads_it(slots_[index])) continue;
    const Cut cut(*this, index, JumpTime(index), context);
    slots_[index].fader.current()->blend()->Steer(parameters_);
  }
  return Outcome{};
}

}  // namespace posed
