#include "engine/format/character_graph_machines.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_graph_values.h"
#include "engine/format/character_settings.h"
#include "engine/format/encoding.h"

namespace posed::character {
namespace {

constexpr size_t kMaxConditions = 16;
constexpr Range kInt32{INT32_MIN, INT32_MAX};
constexpr Range kPasses{0, 1e6};

constexpr std::string_view kSigns = "<>=!";
constexpr std::string_view kSignsAndSpaces = "<>=! \t\r\n";
constexpr std::array<std::pair<std::string_view, Comparison>, 6> kComparisons = {{
    {"<", Comparison::kLess},
    {"<=", Comparison::kAtMost},
    {"==", Comparison::kEqual},
    {"!=", Comparison::kUnequal},
    {">=", Comparison::kAtLeast},
    {">", Comparison::kGreater},
}};

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number;
}

bool CanNameParameter(std::string_view word) {
  return !word.empty() && word.find_first_of(kSignsAndSpaces) == std::string_view::npos &&
         word != "not" && word != "and" && !ParseNumber(word);
}

// Takes a run of signs or a word off the front. Empty at the end.
std::string_view TakeToken(std::string_view& rest) {
  rest = format::Trim(rest);
  size_t length = rest.find_first_not_of(kSigns);
  if (length == 0) length = std::max<size_t>(1, rest.find_first_of(kSignsAndSpaces));
  const std::string_view token = rest.substr(0, length);
  rest.remove_prefix(token.size());
  return token;
}

// Takes a condition off the front, unless none is there.
std::optional<written::Condition> TakeCondition(std::string_view& rest, written::Line line) {
  std::string_view name = TakeToken(rest);
  const bool negated = name == "not";
  if (negated) name = TakeToken(rest);
  if (!CanNameParameter(name)) return std::nullopt;
  written::Condition condition{.parameter = {std::string(name), line}, .value = !negated};

  std::string_view ahead = rest;
  const auto sign =
      std::ranges::find(kComparisons, TakeToken(ahead), &decltype(kComparisons)::value_type::first);
  if (negated || sign == kComparisons.end()) return condition;
  condition.comparison = sign->second;
  const std::string_view value = TakeToken(ahead);
  rest = ahead;
  if (const std::optional<double> number = ParseNumber(value)) {
    condition.value = *number;
  } else if (value == "true" || value == "false") {
    condition.value = value == "true";
  } else {
    return std::nullopt;
  }
  return condition;
}

Result<std::vector<written::Condition>> ReadConditions(const Yaml& when) {
  constexpr std::string_view kWanted =
      "NAME, not NAME, or NAME compared to a value with <, <=, ==, !=, >= or >";
  std::vector<written::Condition> conditions;
  for (const Yaml& item : when.OneOrMany()) {
    std::string_view rest = item.Text().value_or("");
    std::string_view next;
    do {
      std::optional<written::Condition> condition = TakeCondition(rest, LineOf(item));
      if (!condition) return item.Mismatch(kWanted);
      conditions.push_back(*std::move(condition));
      POSED_TRY(Within(item.place(), CheckCount(conditions.size(), "conditions", kMaxConditions)));
      next = TakeToken(rest);
    } while (next == "and");
    if (next == "or") return item.Refuse("conditions have no 'or'; write a transition for each");
    if (!next.empty()) return item.Mismatch(kWanted);
  }
  return conditions;
}

// How it blends, and what may cut that short.
Status ReadFade(const Yaml& entry, written::Transition& transition) {
  if (entry["duration"].present()) {
    transition.duration = POSED_TRY(ReadNumber(entry["duration"], kSeconds));
  }
  transition.easing = POSED_TRY(entry["curve"].Choice<Easing>({{"linear", Easing::kLinear},
                                                               {"smooth", Easing::kSmooth},
                                                               {"ease_in", Easing::kEaseIn},
                                                               {"ease_out", Easing::kEaseOut}},
                                                              Easing::kLinear));
  transition.inertialize =
      POSED_TRY(entry["blend"].Choice<bool>({{"cross_fade", false}, {"inertialize", true}}, false));
  transition.sync = POSED_TRY(entry["sync"].Flag(false));
  transition.interrupted_by = POSED_TRY(entry["interrupted_by"].Choice<InterruptedBy>(
      {{"any", InterruptedBy::kAny},
       {"higher_priority", InterruptedBy::kHigherPriority},
       {"none", InterruptedBy::kNone}},
      InterruptedBy::kAny));
  return {};
}

Result<written::Transition> ReadTransition(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"from", "to", "when", "exit_time", "priority", "duration", "curve",
                             "blend", "sync", "interrupted_by", "restart"}));
  written::Transition transition{LineOf(entry)};
  transition.from = POSED_TRY(ReadNames(entry["from"], "state"));
  if (transition.from.empty()) return entry["from"].Mismatch("a state, a list of states or 'any'");
  transition.to = POSED_TRY(ReadName(entry["to"], "state"));
  transition.conditions = POSED_TRY(ReadConditions(entry["when"]));
  if (const Yaml time = entry["exit_time"]; time.present()) {
    transition.exit_time = time.Text() == "end" ? 1 : POSED_TRY(ReadNumber(time, kPasses));
  }
  transition.priority = static_cast<int>(POSED_TRY(ReadInteger(entry["priority"], kInt32, 0)));
  transition.restart = POSED_TRY(entry["restart"].Flag(false));
  POSED_TRY(ReadFade(entry, transition));
  return transition;
}

Status CheckNoSlash(const Yaml& entry) {
  if (entry.key().find('/') == std::string_view::npos) return {};
  return entry.Refuse("the name {} may not hold '/', which separates nested states",
                      Quoted(entry.key()));
}

Result<written::State> ReadState(const Yaml& entry) {
  POSED_TRY(CheckNoSlash(entry));
  if (entry.key() == written::kAnyState) {
    return entry.Refuse("a state may not be called 'any', which in 'from' means every state");
  }
  written::State state{NameOf(entry)};
  if (entry.is_scalar()) {
    state.play = {written::Play::Kind::kClip, *ReadName(entry, "clip")};
    return state;
  }
  POSED_TRY(entry.CheckKeys({"clip", "blend_space", "motion_set", "machine", "loop", "speed"}));
  state.play = POSED_TRY(ReadPlay(entry));
  state.loop = POSED_TRY(ReadLoop(entry["loop"]));
  if (state.loop && state.play.kind != written::Play::Kind::kClip) {
    return entry["loop"].Refuse("'loop' goes with 'clip'");
  }
  state.speed = POSED_TRY(ReadFactor(entry["speed"], {-Speed::kMax, Speed::kMax}));
  return state;
}

Result<written::EntryPoint> ReadEntryPoint(const Yaml& entry) {
  POSED_TRY(CheckNoSlash(entry));
  written::Name state = POSED_TRY(ReadName(entry, "state"));
  return written::EntryPoint{NameOf(entry), std::move(state)};
}

Result<double> ReadInitial(const Yaml& initial, ParameterType type) {
  switch (type) {
    case ParameterType::kFloat:
      return ReadNumber(initial, {-limits::kMagnitude, limits::kMagnitude}, 0);
    case ParameterType::kInt:
      return static_cast<double>(POSED_TRY(ReadInteger(initial, kInt32, 0)));
    case ParameterType::kBool:
      return POSED_TRY(initial.Flag(false)) ? 1.0 : 0.0;
    case ParameterType::kTrigger:
      break;
  }
  if (initial.present()) return initial.Refuse("a trigger has no 'initial': it starts unset");
  return 0.0;
}

}  // namespace

Result<written::Parameter> ReadParameter(const Yaml& entry) {
  if (!CanNameParameter(entry.key())) {
    return entry.Refuse(
        "a condition could not name parameter {}: it may not be a number, 'not' or 'and', nor "
        "hold a space, '<', '>', '=' or '!'",
        Quoted(entry.key()));
  }
  written::Parameter parameter{NameOf(entry)};
  if (entry.is_map()) POSED_TRY(entry.CheckKeys({"type", "initial", "lifetime"}));
  const Yaml type = entry.is_map() ? entry["type"] : entry;
  parameter.type = POSED_TRY(type.Choice<ParameterType>({{"float", ParameterType::kFloat},
                                                         {"int", ParameterType::kInt},
                                                         {"bool", ParameterType::kBool},
                                                         {"trigger", ParameterType::kTrigger}}));
  if (!entry.is_map()) return parameter;
  parameter.initial = POSED_TRY(ReadInitial(entry["initial"], parameter.type));
  const Yaml lifetime = entry["lifetime"];
  if (lifetime.present() && parameter.type != ParameterType::kTrigger) {
    return lifetime.Refuse("only a trigger has a 'lifetime'");
  }
  parameter.lifetime = POSED_TRY(ReadNumber(lifetime, kSeconds, 0));
  return parameter;
}

Result<written::Machine> ReadMachine(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"default", "entries", "states", "transitions"}));
  written::Machine machine{NameOf(entry)};
  machine.states = POSED_TRY(ReadEach(entry["states"], ReadState));
  if (machine.states.empty()) return entry.Refuse("machine {} has no states", Quoted(entry.key()));
  machine.start = entry["default"].present() ? POSED_TRY(ReadName(entry["default"], "state"))
                                             : machine.states.front().name;
  machine.entries = POSED_TRY(ReadEach(entry["entries"], ReadEntryPoint));
  for (const Yaml& transition : POSED_TRY(entry["transitions"].List())) {
    machine.transitions.push_back(POSED_TRY(ReadTransition(transition)));
  }
  return machine;
}

}  // namespace posed::character
