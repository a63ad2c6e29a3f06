// posectl's commands for graphs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "client/cli/output/graphviz.h"
#include "tests/client/fixtures.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

constexpr std::string_view kGraph = R"(parameters: {speed: float, armed: bool, go: trigger}
blend_spaces:
  gait: {parameters: speed, samples: [{clip: swing, at: 2}, {clip: sway, at: 4}]}
machines:
  main:
    entries: {ambush: fight/guard}
    states: {move: {blend_space: gait}, fight: {machine: duel}, island: swing}
    transitions:
      - {from: move, to: fight, when: [go, armed, speed > 1], duration: 0.5}
      - {from: fight, to: move, when: not armed}
  duel:
    states: {guard: swing, lunge: {clip: sway, loop: once}}
    transitions: [{from: any, to: lunge, when: go}]
base: {machine: main}
layers: {top: {mask: tip}}
sockets: {knob: {joint: tip, translation: [0, 1, 0]}}
)";
constexpr std::string_view kClips =
    "skeleton: swing.bvh\nclips: {swing: {}, sway: {clip: swing}}\n";

class PosectlGraph : public ::testing::Test {
 protected:
  PosectlGraph() { folder_.Write("swing.bvh", kLeverBvh); }

  std::string Out(const Words& words) const {
    const Exit exit = daemon_.Posectl(words);
    if (exit.code != 0) throw std::runtime_error(words[0] + ": " + exit.err);
    return exit.out;
  }

  std::string Complaint(const Words& words, int code = 1) const {
    const Exit exit = daemon_.Posectl(words);
    EXPECT_EQ(exit.code, code) << words[0];
    return exit.err;
  }

  // Actor 1 in the stepped world "w", at 10 Hz.
  void Spawn() const {
    Out({"upload", file_});
    Out({"world", "create", "w", "--stepped", "--tick-rate", "10"});
    Out({"spawn", "w", "1", "lever"});
  }

  json StateAfterATick(const char* actor = "1") const {
    Out({"world", "step", "w"});
    return json::parse(Out({"explain", "w", actor, "--json"}))["state"];
  }

  ScratchFolder folder_;
  std::string file_ = folder_.Write("lever.yaml", std::string(kClips).append(kGraph));
  Daemon daemon_;
};

TEST_F(PosectlGraph, InspectShowsTheGraphAndTheCompilersComplaints) {
  EXPECT_THAT(
      Out({"inspect", file_}),
      AllOf(ContainsRegex("parameter +go +trigger"), HasSubstr("by speed: swing, sway"),
            HasSubstr("3 transitions; entry points ambush"), ContainsRegex("socket +knob +on tip"),
            ContainsRegex("WARNINGS\nlever.yaml:9: .*'island'")));
  Out({"upload", file_});
  EXPECT_EQ(json::parse(Out({"inspect", file_, "--json"}))["graph"],
            json::parse(Out({"asset", "show", "lever", "--json"}))["graph"]);
  EXPECT_THAT(
      Complaint({"inspect", folder_.Write("bad.yaml", std::string(kClips) + "base: {clip: swng}")}),
      AllOf(HasSubstr("posectl: bad.yaml:3: "), HasSubstr("'swing'")));
}

TEST_F(PosectlGraph, AGraphIsPutOnAnUploadedAsset) {
  Out({"upload", folder_.Write("plain.yaml", kClips)});
  EXPECT_THAT(Complaint({"graph", "--asset", "plain"}), HasSubstr("no state machine"));
  EXPECT_THAT(Complaint({"asset", "put-graph", "plain", folder_.Write("moves.yaml", kGraph)}, 0),
              ContainsRegex("warning: .*moves.yaml:7: .*'island'"));
  EXPECT_EQ(Out({"graph", "--asset", "plain"}), Out({"graph", file_}));
}

TEST_F(PosectlGraph, ExplainTellsStateTransitionParametersAndClips) {
  Spawn();
  Out({"set-parameter", "w", "1", "speed=2.5", "armed=true"});
  Out({"world", "step", "w", "--ticks", "2"});
  EXPECT_THAT(Out({"explain", "w", "1"}),
              AllOf(ContainsRegex("speed +2.5\narmed +true"),
                    HasSubstr("machine 'main' in state 'move' for 0.200 s"),
                    HasSubstr("blend space 'gait' at (2.500), phase 0.200"),
                    ContainsRegex("base +[0-9]+ +sway +0.200 +1.000 +0 +0.250 +in gait"),
                    HasSubstr("Layer 'top' at weight 1: nothing"), HasSubstr("knob")));

  Out({"trigger", "w", "1", "go"});
  EXPECT_THAT(Out({"world", "step", "w"}), HasSubstr("state_entered 'fight/guard' of 'main'"));
  EXPECT_THAT(Out({"explain", "w", "1"}),
              HasSubstr("fading from 'move' to 'fight/guard', 0.100 of 0.500 s"));
  EXPECT_THAT(
      Out({"graph", "--world", "w", "--actor", "1"}),
      AllOf(ContainsRegex("label=\"guard[^\n]*penwidth"), ContainsRegex("speed > 1[^\n]*penwidth"),
            Not(ContainsRegex("label=\"move[^\n]*penwidth"))));
}

TEST_F(PosectlGraph, StatesAndOneShotsArePlayedAndADeclineSaysSo) {
  Spawn();
  Out({"enter", "w", "1", "ambush", "--fade", "0"});
  Out({"set-parameter", "w", "1", "armed=true"});
  Out({"play-state", "w", "1", "fight/lunge"});
  Out({"one-shot", "w", "1", "swing", "--layer", "top", "--start", "0.5", "--speed", "2"});
  const json state = StateAfterATick();
  EXPECT_EQ(state["base"]["machine"]["state"], "fight/guard");
  EXPECT_EQ(state["one_shot"]["clip"], "sway");
  EXPECT_NEAR(state["layers"][0]["slot"]["time"].get<double>(), 0.7, 1e-6);
  EXPECT_THAT(Complaint({"one-shot", "w", "1", "swing"}), HasSubstr("posectl: declined: "));
  EXPECT_THAT(Out({"world", "step", "w", "--ticks", "3"}),
              HasSubstr("one_shot_ended 'swing' in layer 'top'"));

  Out({"spawn", "w", "2", "lever", "--bare"});
  EXPECT_EQ(StateAfterATick("2")["base"]["playing"], false);
}

TEST_F(PosectlGraph, StopFindsAClipInTheOneShotOrALayer) {
  Spawn();
  Out({"set-parameter", "w", "1", "speed=2"});  // So that the base plays only "swing".
  Out({"one-shot", "w", "1", "sway"});
  Out({"one-shot", "w", "1", "swing", "--layer", "top"});
  ASSERT_EQ(StateAfterATick()["one_shot"]["playing"], true);

  Out({"stop", "w", "1", "sway", "--fade", "0.5"});
  json state = StateAfterATick();
  EXPECT_EQ(state["one_shot"]["playing"], false);
  EXPECT_GT(state["one_shot"]["coverage"].get<double>(), 0);
  EXPECT_EQ(state["layers"][0]["slot"]["playing"], true);

  EXPECT_THAT(Complaint({"stop", "w", "1", "swing"}, 0), HasSubstr("warning: the base"));
  state = StateAfterATick();
  EXPECT_EQ(state["layers"][0]["slot"]["playing"], false);
  EXPECT_EQ(state["base"]["playing"], true);
  EXPECT_THAT(Complaint({"stop", "w", "1", "swing"}), HasSubstr("cannot stop one clip"));
}

TEST_F(PosectlGraph, StopEndsEverySlotButCannotFadeTheBase) {
  Spawn();
  Out({"one-shot", "w", "1", "sway"});
  Out({"one-shot", "w", "1", "swing", "--layer", "top"});
  Out({"world", "step", "w"});
  EXPECT_THAT(Complaint({"stop", "w", "1", "--fade", "0.2"}), HasSubstr("leave out --fade"));
  EXPECT_EQ(StateAfterATick()["one_shot"]["playing"], true);

  Out({"stop", "w", "1"});
  const json state = StateAfterATick();
  EXPECT_EQ(state["base"]["playing"], false);
  EXPECT_EQ(state["one_shot"]["playing"], false);
  EXPECT_EQ(state["layers"][0]["slot"]["playing"], false);
}

TEST_F(PosectlGraph, DoTakesAnyCommandAsAScriptWritesIt) {
  Spawn();
  Out({"do", "w", "1", "set_layer_weight: {layer: top, weight: 0.25}"});
  Out({"do", "w", "1", "set_parameter: {speed: -3}"});
  Out({"do", "w", "1", "stop_one_shot"});
  const json state = StateAfterATick();
  EXPECT_EQ(state["layers"][0]["weight"], 0.25);
  EXPECT_EQ(state["parameters"][0]["number"], -3);
  EXPECT_THAT(Complaint({"do", "w", "1", "triger: go"}), HasSubstr("did you mean 'trigger'"));
  EXPECT_THAT(Complaint({"do", "w", "1", "expect: {events: []}"}), HasSubstr("'expect'"));
  EXPECT_THAT(Complaint({"do", "w", "1", "stop_layer: tpo"}), HasSubstr("'tpo'"));
}

TEST_F(PosectlGraph, BadUsageExitsWith2) {
  EXPECT_THAT(Complaint({"set-parameter", "w", "1", "speed"}, 2), HasSubstr("NAME=VALUE"));
  EXPECT_THAT(Complaint({"set-parameter", "w", "1", "speed=nan"}, 2), HasSubstr("'nan'"));
  EXPECT_THAT(Complaint({"graph"}, 2), HasSubstr("give one of"));
  EXPECT_THAT(Complaint({"graph", "--actor", "1"}, 2), HasSubstr("go together"));
}

TEST_F(PosectlGraph, AMachineIsPrintedWithItsNestedMachinesEntriesAndConditions) {
  EXPECT_THAT(Out({"graph", file_}),
              AllOf(HasSubstr("digraph {"), ContainsRegex("subgraph cluster[^}]*any state"),
                    HasSubstr(R"(label="ambush")"), HasSubstr(R"(go\narmed\nspeed > 1\n(0.5 s))"),
                    ContainsRegex("not armed[^\n]*ltail=cluster")));
  EXPECT_THAT(Out({"graph", file_, "--machine", "duel"}), Not(HasSubstr("cluster")));
  EXPECT_THAT(Complaint({"graph", file_, "--machine", "dule"}), HasSubstr("main, duel"));
}

TEST(Graphviz, EscapesUsersText) {
  v1::MachineInfo machine;
  machine.add_states()->set_path("a\"]; b\\N &lt;\n");
  EXPECT_THAT(cli::ToGraphviz(machine),
              AllOf(HasSubstr(R"(label="a\"]; b\\N &amp;lt;\\)"), Not(HasSubstr("lt;\n"))));
}

TEST(Graphviz, TellsTheLiveTransitionFromItsSiblingByDuration) {
  v1::MachineInfo machine;
  machine.add_states()->set_path("a");
  machine.add_states()->set_path("b");
  for (const double duration : {0.25, 0.5}) {
    v1::TransitionInfo& transition = *machine.add_transitions();
    transition.set_from_state(0);
    transition.set_to_state(1);
    transition.set_duration(duration);
  }
  v1::MachineState live;
  live.mutable_transition()->set_from_state("a");
  live.mutable_transition()->set_to_state("b");
  live.mutable_transition()->set_duration(0.5);
  EXPECT_THAT(cli::ToGraphviz(machine, live),
              AllOf(HasSubstr("(0.5 s)\", color="), HasSubstr("(0.25 s)\"];")));
}

TEST_F(PosectlGraph, TheLoadScenarioDrivesParametersWithinTheirBlendSpaces) {
  const Words load{"load",          "--scenario", "graph",     "--actors", "20",
                   "--subscribers", "1",          "--seconds", "1",        "--json"};
  const auto with = [&](const Words& more) {
    Words words = load;
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  const json mannequin = json::parse(Out(load));
  EXPECT_GT(mannequin["commands"].get<int>(), 0);
  EXPECT_LT(mannequin["pose_error_mm_max"].get<double>(), 0.01);

  const std::string world = json::parse(Out(with({"--asset", file_, "--keep"})))["world"];
  for (const char* actor : {"1", "7", "20"}) {
    const json state = json::parse(Out({"explain", world, actor, "--json"}))["state"];
    EXPECT_NEAR(state["parameters"][0]["number"].get<double>(), 3, 1);
    EXPECT_EQ(state["base"]["machine"]["name"], "main");
  }
}

TEST_F(PosectlGraph, TheLoadScenariosMakeAGraphForAFileOfClips) {
  for (const auto& [scenario, runs] :
       {std::pair("graph", "\"gait\""), {"matching", "future_facings"}}) {
    const json report = json::parse(Out(
        {"load", "--scenario", scenario, "--actors", "5", "--subscribers", "1", "--seconds", "1",
         "--asset", folder_.path() / "swing.bvh", "--clips", "swing", "--keep", "--json"}));
    EXPECT_GT(report["poses"].get<int>(), 0);
    EXPECT_THAT(Out({"explain", report["world"], "1", "--json"}), HasSubstr(runs));
  }
}

TEST_F(PosectlGraph, AScriptsGraphIsRefusedAtTheScriptsOwnLine) {
  const std::string script = folder_.Write("case.yaml", R"(version: 1
assets:
  rig:
    joints: {root: }
    clips: {"a, \"b\"": {duration: 1}}
    graph:
      machines:
        main:
          states:
            # Flow style would take this name apart.
            good: a, "b"
            bad: c
ticks: {0: [spawn: rig]}
)");
  for (const Exit& exit : {Posectl({"run", script}), daemon_.Posectl({"run", script})}) {
    EXPECT_EQ(exit.code, 1);
    EXPECT_THAT(exit.err, ContainsRegex("case.yaml:12: [^\n]*'c'"));
  }
}

}  // namespace
}  // namespace posed::test
