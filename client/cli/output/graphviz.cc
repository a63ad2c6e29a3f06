#include "client/cli/output/graphviz.h"

#include <map>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "client/cli/output/graph_view.h"
#include "client/cli/output/stack_view.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

// A machine is known by the index of the state that holds it, and the outermost by this.
constexpr int64_t kOutermost = -1;

constexpr std::string_view kLiveColor = "\"#e8590c\"";

// A quoted label. Graphviz gives meaning to backslashes and to HTML's entities in one.
std::string Label(const std::vector<std::string>& lines) {
  std::string label;
  for (const std::string& line : lines) {
    if (!label.empty()) label += "\\n";
    for (const char c : Printable(line)) {
      if (c == '"' || c == '\\') label += '\\';
      label += c == '&' ? "&amp;" : std::string(1, c);
    }
  }
  return '"' + label + '"';
}

// Whether `path` is that of the state `outer`, or of one within it.
bool Inside(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) && (path.size() == outer.size() || path[outer.size()] == '/');
}

std::string WhatItPlays(const v1::StateInfo& state) {
  const std::string source = SourceText(state.plays());
  if (source.empty()) return "nothing";
  return source + (state.plays().has_clip() && state.loop() == v1::LOOP_ONCE ? ", once" : "");
}

std::vector<std::string> LinesOf(const v1::TransitionInfo& transition) {
  std::vector<std::string> lines(transition.conditions().begin(), transition.conditions().end());
  if (transition.has_exit_time()) {
    lines.push_back(transition.exit_time() == 1 ? "at the end"
                                                : "at " + Short(transition.exit_time()));
  }
  if (transition.priority() != 0)
    lines.push_back(fmt::format("priority {}", transition.priority()));
  const bool inertialized = transition.blend() == v1::TRANSITION_BLEND_INERTIALIZE;
  lines.push_back(
      fmt::format("({} s{})", Short(transition.duration()), inertialized ? ", inertialized" : ""));
  return lines;
}

class Drawing {
 public:
  Drawing(const v1::MachineInfo& machine, const v1::MachineState& live)
      : machine_(machine), live_(live) {
    for (int index = 0; const v1::StateInfo& state : machine.states()) {
      members_[state.has_parent() ? state.parent() : kOutermost].push_back(index++);
    }
  }

  std::string Text() && {
    for (const v1::TransitionInfo& transition : machine_.transitions()) AddTransition(transition);
    for (int index = 0; const v1::EntryPoint& entry : machine_.entries()) {
      edges_ +=
          fmt::format("  entry{0} [shape=cds, style=solid, label={1}];\n  entry{0} -> s{2};\n",
                      index++, Label({entry.name()}), entry.state());
    }
    AddMachine(kOutermost, machine_.default_state(), "  ");
    return fmt::format(
        "digraph {{\n"
        "  graph [label={}, labelloc=t, rankdir=LR, compound=true, fontname=Helvetica];\n"
        "  node [shape=box, style=rounded, fontname=Helvetica];\n"
        "  edge [fontname=Helvetica, fontsize=10];\n"
        "{}{}}}\n",
        Label({machine_.name()}), nodes_, edges_);
  }

 private:
  // `index` may come from the wire.
  const v1::StateInfo& StateAt(int64_t index) const {
    return index >= 0 && index < machine_.states_size() ? machine_.states(static_cast<int>(index))
                                                        : v1::StateInfo::default_instance();
  }

  static std::string Node(std::string_view kind, int64_t machine) {
    return machine == kOutermost ? std::string(kind) : fmt::format("{}{}", kind, machine);
  }

  void AddMachine(int64_t machine, uint32_t start, const std::string& indent) {
    nodes_ += fmt::format("{}{} [shape=point, width=0.15];\n", indent, Node("start", machine));
    edges_ += fmt::format("  {} -> s{};\n", Node("start", machine), start);
    if (with_any_.contains(machine)) {
      nodes_ += fmt::format("{}{} [shape=ellipse, style=dashed, label=\"any state\"];\n", indent,
                            Node("any", machine));
    }
    for (const int index : members_[machine]) {
      const v1::StateInfo& state = StateAt(index);
      if (state.has_default_state()) {
        nodes_ += fmt::format("{0}subgraph cluster{1} {{\n{0}  graph [label={2}, style=rounded];\n",
                              indent, index, Label({LastName(state.path())}));
        AddMachine(index, state.default_state(), indent + "  ");
        nodes_ += indent + "}\n";
        continue;
      }
      const bool live = state.path() == live_.state();
      nodes_ += fmt::format("{}s{} [label={}{}];\n", indent, index,
                            Label({LastName(state.path()), WhatItPlays(state)}), Mark(live));
    }
  }

  void AddTransition(const v1::TransitionInfo& transition) {
    const int64_t from = transition.has_from_state() ? transition.from_state()
                         : transition.has_scope()    ? transition.scope()
                                                     : kOutermost;
    const v1::StateInfo& origin = StateAt(from);
    const std::string& target = StateAt(transition.to_state()).path();
    std::string tail = fmt::format("s{}", from);
    std::string border;
    if (transition.has_from_state() && origin.has_default_state() &&
        !Inside(target, origin.path())) {
      // An edge needs a node to start from, even if it is drawn from the cluster's border.
      tail = fmt::format("s{}", origin.default_state());
      border = fmt::format(", ltail=cluster{}", from);
    } else if (from == kOutermost || origin.has_default_state()) {
      tail = Node("any", from);
      with_any_.insert(from);
    }
    const v1::TransitionState& moving = live_.transition();
    const bool live = live_.has_transition() && moving.to_state() == target &&
                      moving.duration() == transition.duration() &&
                      (from == kOutermost || Inside(moving.from_state(), origin.path()));
    edges_ += fmt::format("  {} -> s{} [label={}{}{}];\n", tail, transition.to_state(),
                          Label(LinesOf(transition)), border, Mark(live));
  }

  static std::string Mark(bool live) {
    return live ? fmt::format(", color={}, penwidth=3", kLiveColor) : "";
  }

  const v1::MachineInfo& machine_;
  const v1::MachineState& live_;
  std::map<int64_t, std::vector<int>> members_;  // The states of each machine.
  std::set<int64_t> with_any_;                   // The machines that need a node "any state".
  std::string nodes_;
  std::string edges_;
};

}  // namespace

std::string ToGraphviz(const v1::MachineInfo& machine, const v1::MachineState& live) {
  return Drawing(machine, live).Text();
}

}  // namespace posed::cli
