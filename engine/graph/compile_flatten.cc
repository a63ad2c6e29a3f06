#include "engine/graph/compile_flatten.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <tuple>

#include "engine/asset/limits.h"

namespace posed::compile {
namespace {

// Each is for one machine, with those that it nests written out.
constexpr size_t kMaxDepth = 8;
constexpr size_t kMaxStates = 1024;
constexpr size_t kMaxEntries = 1024;
constexpr size_t kMaxTransitions = 4096;
constexpr size_t kMaxExits = 65'536;

// Each is for all of a graph's machines together, since many can nest the same large one.
constexpr size_t kMaxGraphStates = 8192;
constexpr size_t kMaxGraphEntries = 8192;
constexpr size_t kMaxGraphTransitions = 16'384;
constexpr size_t kMaxGraphExits = 262'144;

// Refuses `next` if the graph has no room for it beside the machines that it has already.
Status CheckRoomInGraph(const Context& context, const Machine& next, written::Line line) {
  size_t states = 0, entries = 0, transitions = 0, exits = 0;
  const auto add = [&](const Machine& machine) {
    states += machine.states.size();
    entries += machine.entries.size();
    transitions += machine.transitions.size();
    for (const State& state : machine.states) exits += state.exits.size();
  };
  for (const Machine& machine : context.graph().machines) add(machine);
  add(next);

  const auto check = [&](size_t count, std::string_view things, size_t limit) -> Status {
    if (count <= limit) return {};
    return OverLimit(
        "{}: machine {} takes the graph past the limit of {} {}; a nested machine counts once "
        "for each use",
        context.source().Place(line), Quoted(next.name), limit, things);
  };
  POSED_TRY(check(states, "states", kMaxGraphStates));
  POSED_TRY(check(entries, "entry points", kMaxGraphEntries));
  POSED_TRY(check(transitions, "transitions", kMaxGraphTransitions));
  return check(exits, "ways out of states", kMaxGraphExits);
}

Result<Condition> CompileCondition(const Context& context, const written::Condition& source) {
  using Type = Parameter::Type;
  using Test = Condition::Test;
  const int index =
      POSED_TRY(context.Find(context.graph().parameters, "parameter", source.parameter));
  const Type type = context.graph().parameters[index].type;
  const auto refuse = [&](std::string_view rule) {
    return context.Refuse(source.parameter.line, "parameter {} is {}, and {}",
                          Quoted(source.parameter.text), Describe(type), rule);
  };

  if (type == Type::kBool || type == Type::kTrigger) {
    const bool* flag = std::get_if<bool>(&source.value);
    const bool equal = source.comparison == Test::kEqual;
    const bool plain = flag != nullptr && (equal || source.comparison == Test::kUnequal);
    const bool set = plain && *flag == equal;
    if (type == Type::kTrigger && !set) return refuse("can only be tested for being set");
    if (!plain) return refuse("can only be tested for being true or false");
    return Condition{index, set ? Test::kUnequal : Test::kEqual, 0};
  }

  const double* number = std::get_if<double>(&source.value);
  if (number == nullptr) return refuse("must be compared to a number");
  if (type == Type::kInt) {
    if (*number != std::trunc(*number) || *number < INT32_MIN || *number > INT32_MAX) {
      return refuse("must be compared to a whole number that fits 32 bits");
    }
    return Condition{index, source.comparison, *number};
  }
  if (std::abs(*number) > Parameter::kMax) {
    return refuse(fmt::format("is never further from zero than {}", Parameter::kMax));
  }
  return Condition{index, source.comparison, static_cast<float>(*number)};
}

class Flattener {
 public:
  Flattener(const Context& context, const Catalogue<const written::Machine*>& all)
      : context_(&context), all_(&all) {}

  Result<FlatMachine> Run(const written::Machine& outermost) && {
    machine_.name = outermost.name.text;
    POSED_TRY(AddStates(outermost, kNoState));
    // From the inside out, since a default or an entry point may lead into a nested machine.
    for (const Scope& scope : std::views::reverse(scopes_)) POSED_TRY(AddWaysIn(scope));
    for (const Scope& scope : scopes_) {
      for (const written::Transition& transition : scope.machine->transitions) {
        POSED_TRY(AddTransitions(scope, transition));
      }
    }
    POSED_TRY(AddExits());
    POSED_TRY(CheckRoomInGraph(*context_, machine_, outermost.name.line));

    const auto words = std::make_shared<EventWords>(EventWords{machine_.name, {}});
    for (const State& state : machine_.states) words->payloads.emplace_back(state.path);
    machine_.words = words;
    return FlatMachine{std::move(machine_), std::move(states_), std::move(transitions_)};
  }

 private:
  // One use of a written machine.
  struct Scope {
    const written::Machine* machine;
    int holder;
    std::string prefix;  // Of the paths of its states.
    size_t depth;
  };

  // What decides the exits that a transition is among.
  struct Route {
    int target;  // As it was written, so maybe no leaf.
    size_t depth;
  };

  int state_count() const { return static_cast<int>(machine_.states.size()); }
  bool Holds(int outer, int state) const { return outer <= state && state < ends_[outer]; }

  Status Limit(written::Line line, size_t count, std::string_view things, size_t limit) const {
    if (count <= limit) return {};
    return OverLimit("{}: machine {}, with those that it nests, passes the limit of {} {}",
                     context_->source().Place(line), Quoted(machine_.name), limit, things);
  }

  Status AddStates(const written::Machine& machine, int holder) {
    const std::string prefix = holder == kNoState ? "" : machine_.states[holder].path + "/";
    scopes_.push_back({&machine, holder, prefix, open_.size()});
    open_.push_back(&machine);
    for (const written::State& source : machine.states) {
      const int index = state_count();
      State state{.path = prefix + source.name.text, .parent = holder, .leaf = index};
      POSED_TRY(Limit(source.name.line, index + 1, "states", kMaxStates));
      POSED_TRY(Limit(source.name.line, state.path.size(), "bytes in a path", limits::kLabelBytes));
      POSED_TRY(SetSpeed(source, state));
      POSED_TRY(SetSource(source, state));
      machine_.by_path.emplace(state.path, index);
      machine_.states.push_back(std::move(state));
      states_.push_back(&source);
      ends_.push_back(0);
      if (source.play.kind == written::Play::Kind::kMachine) {
        POSED_TRY(Nest(source.play.name, index));
      }
      ends_[index] = state_count();
    }
    open_.pop_back();
    return {};
  }

  Status Nest(const written::Name& name, int holder) {
    const written::Machine* inner = (*all_)[POSED_TRY(context_->Find(*all_, "machine", name))];
    if (auto outer = std::ranges::find(open_, inner); outer != open_.end()) {
      std::string ring;
      for (; outer != open_.end(); ++outer) ring += Quoted((*outer)->name.text) + " holds ";
      return context_->Refuse(name.line, "a machine cannot nest itself, but {}{}", ring,
                              Quoted(name.text));
    }
    POSED_TRY(Limit(name.line, open_.size() + 1, "levels", kMaxDepth));
    return AddStates(*inner, holder);
  }

  Status SetSpeed(const written::State& source, State& state) const {
    double factor = source.speed.times;
    if (source.speed.parameter) {
      state.speed_parameters = {POSED_TRY(context_->FindFloat(*source.speed.parameter, "a speed"))};
    }
    if (state.parent != kNoState) {
      const State& outer = machine_.states[state.parent];
      factor *= outer.speed.factor();
      std::ranges::copy(outer.speed_parameters, std::back_inserter(state.speed_parameters));
    }
    if (std::abs(factor) > Speed::kMax) {
      return context_->Refuse(source.name.line,
                              "with those around it, state {} has a speed of {}; the limit is {}",
                              Quoted(state.path), factor, Speed::kMax);
    }
    state.speed = Speed(factor);
    return {};
  }

  Status SetSource(const written::State& source, State& state) {
    if (source.play.kind == written::Play::Kind::kMotionSet) {
      state.source = POSED_TRY(context_->FindMotionSet(source.play.name));
      machine_.matches = true;
    } else if (source.play.kind == written::Play::Kind::kBlendSpace) {
      state.source = POSED_TRY(context_->FindBlendSpace(source.play.name));
    } else if (source.play.kind == written::Play::Kind::kClip) {
      const auto animation = POSED_TRY(context_->FindClip(source.play.name));
      state.source = animation;
      state.loop = source.loop.value_or(animation->source().loop.value_or(Loop::kRepeat));
    }
    return {};
  }

  // By its path from `scope`, or if `or_entry` by an entry point of a machine nested there.
  Result<int> FindState(const Scope& scope, const written::Name& name, bool or_entry) const {
    const std::string path = scope.prefix + name.text;
    or_entry &= name.text.find('/') != std::string::npos;
    std::vector<const decltype(entries_)*> tables = {&machine_.by_path};
    if (or_entry) tables.push_back(&entries_);
    for (const auto* table : tables) {
      if (const auto found = table->find(path); found != table->end()) return found->second;
    }
    std::vector<std::string_view> known;
    for (const auto* table : tables) {
      for (const std::string_view key : std::views::keys(*table)) {
        if (key.starts_with(scope.prefix)) known.push_back(key.substr(scope.prefix.size()));
      }
    }
    return NotFound("{}: machine {} has no {} {}{}", context_->source().Place(name.line),
                    Quoted(scope.machine->name.text), or_entry ? "state or entry point" : "state",
                    Quoted(name.text), Suggestion(name.text, known));
  }

  Status AddWaysIn(const Scope& scope) {
    const int start = POSED_TRY(FindState(scope, scope.machine->start, /*or_entry=*/true));
    (scope.holder == kNoState ? machine_.start : machine_.states[scope.holder].leaf) =
        machine_.states[start].leaf;
    for (const auto& [name, state] : scope.machine->entries) {
      POSED_TRY(Limit(name.line, entries_.size() + 1, "entry points", kMaxEntries));
      const int target = POSED_TRY(FindState(scope, state, /*or_entry=*/true));
      entries_.emplace(scope.prefix + name.text, target);
      machine_.entries.emplace(scope.prefix + name.text, machine_.states[target].leaf);
    }
    return {};
  }

  // One for each state that it is from.
  Status AddTransitions(const Scope& scope, const written::Transition& source) {
    POSED_TRY(
        Limit(source.line, routes_.size() + source.from.size(), "transitions", kMaxTransitions));
    const int target = POSED_TRY(FindState(scope, source.to, /*or_entry=*/true));
    Transition transition{
        .scope = scope.holder,
        .to = machine_.states[target].leaf,
        .exit_time = source.exit_time,
        .priority = source.priority,
        .duration = source.duration ? FromSeconds(*source.duration) : kDefaultFade,
        .easing = source.easing,
        .inertialize = source.inertialize,
        .sync = source.sync,
        .interruption = source.interrupted_by};
    for (const written::Condition& condition : source.conditions) {
      transition.conditions.push_back(POSED_TRY(CompileCondition(*context_, condition)));
    }
    for (const written::Name& from : source.from) {
      transition.from = from.text == written::kAnyState
                            ? kNoState
                            : POSED_TRY(FindState(scope, from, /*or_entry=*/false));
      machine_.transitions.push_back(transition);
      transitions_.push_back(&source);
      routes_.push_back({target, scope.depth});
    }
    return {};
  }

  Status AddExits() {
    std::vector<int> order(routes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int index) {
      const Transition& transition = machine_.transitions[index];
      return std::tuple(-int64_t{transition.priority}, transition.from != kNoState,
                        routes_[index].depth, index);
    });
    size_t exits = 0;
    for (const int index : order) {
      const Transition& transition = machine_.transitions[index];
      const int around = transition.from == kNoState ? transition.scope : transition.from;
      const int end = around == kNoState ? state_count() : ends_[around];
      for (int leaf = std::max(around, 0); leaf < end; ++leaf) {
        if (machine_.states[leaf].leaf != leaf) continue;
        // Or else it would start its target afresh on every tick that its conditions held.
        const bool arrived = leaf != transition.from && Holds(routes_[index].target, leaf);
        if (arrived && !transitions_[index]->restart) continue;
        POSED_TRY(Limit(transitions_[index]->line, ++exits, "ways out of states", kMaxExits));
        machine_.states[leaf].exits.push_back(index);
      }
    }
    return {};
  }

  const Context* context_;
  const Catalogue<const written::Machine*>* all_;
  Machine machine_;
  std::vector<const written::Machine*> open_;        // Those being written out, outermost first.
  std::vector<Scope> scopes_;                        // Each after the one around it.
  std::map<std::string, int, std::less<>> entries_;  // As they were written, so maybe no leaves.

  // For each state. Those that it holds follow it, up to its end.
  std::vector<const written::State*> states_;
  std::vector<int> ends_;

  // For each transition.
  std::vector<const written::Transition*> transitions_;
  std::vector<Route> routes_;
};

}  // namespace

Result<FlatMachine> Flatten(const Context& context, const Catalogue<const written::Machine*>& all,
                            const written::Machine& outermost) {
  return Flattener(context, all).Run(outermost);
}

}  // namespace posed::compile
