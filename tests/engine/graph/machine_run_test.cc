#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::Enter;
using command::PlayState;
using command::RunMachine;
using command::SetParameter;
using command::Trigger;

// The base runs a machine with these transitions, from state a.
GraphStage Running(std::string_view transitions, uint32_t tick_rate = 60) {
  const std::string graph = fmt::format(R"(
parameters:
  f: float
  pace: {{type: float, initial: 1}}
  n: int
  on: bool
  go: trigger
  other: trigger
  patient: {{type: trigger, lifetime: 0.1}}
machines:
  main:
    entries: {{high: c, strike: once, deep: inner/x}}
    states:
      a: ten
      b: twenty
      c: hundred
      rise: {{clip: rise, speed: pace}}
      once: {{clip: swing, loop: once}}
      back: {{clip: rise, loop: once, speed: -2}}
      short: short
      long: long
      held: pose
      paced: {{clip: rise, loop: once, speed: pace}}
      inner: {{machine: nested, speed: 2}}
    transitions: [{}]
  nested:
    entries: {{late: y}}
    states: {{x: rise, y: twenty}}
    transitions: [{{from: x, to: y, when: other, duration: 0}}]
base: {{machine: main}})",
                                        transitions);
  return GraphStage(
      graph,
      {Rises("swing", 20, 30, 1, {{0.4, "hit", 0.95}}), Rises("short", 0, 1, 1, {{0.6, "step"}}),
       Rises("long", 0, 1, 2, {{1.2, "step"}}), MakeClip("pose", {Moves(kLeg, {{0, {1, 7, 0}}})})},
      tick_rate);
}

// The first tick that shows state b, within 300.
int TickOfB(GraphStage& stage) {
  for (int tick = 1; tick <= 300; ++tick) {
    stage.Run(1);
    if (stage.state() == "b") return tick;
  }
  return -1;
}

TEST(Machine, ItStartsInItsDefaultStateUnlessTheActorIsBare) {
  GraphStage stage = Running("");
  EXPECT_NEAR(stage.HeightAfter(1), 10, kClose);
  EXPECT_EQ(stage.Told(), Lines{"1 enter a"});
  stage.Do(command::Despawn{});
  stage.Do(command::Spawn{.asset = "subject", .bare = true});
  EXPECT_EQ(stage.HeightAfter(1), 0);
  EXPECT_EQ(stage.Told(), Lines{"2 leave a"});
}

TEST(Machine, EveryKindOfConditionHoldsWhereItShould) {
  const struct {
    const char* when;
    SetParameter fails, holds;
  } cases[] = {
      {"f > 0.1", {"f", 0.1}, {"f", 0.11}}, {"f >= 0.1", {"f", 0.09}, {"f", 0.1}},
      {"f < -1", {"f", -1.0}, {"f", -1.5}}, {"f <= -1", {"f", -0.5}, {"f", -1.0}},
      {"n == 3", {"n", 2.0}, {"n", 3.0}},   {"n != 0", {"n", 0.0}, {"n", -7.0}},
      {"on", {"on", false}, {"on", true}},  {"not on", {"on", true}, {"on", false}},
      {"go", {"go", false}, {"go", true}},  {"on, pace > 5", {"on", true}, {"pace", 6.0}},
  };
  for (const auto& [when, fails, holds] : cases) {
    GraphStage stage = Running(fmt::format("{{from: a, to: b, when: [{}]}}", when));
    stage.Do(fails);
    stage.Run(2);
    EXPECT_EQ(stage.state(), "a") << when;
    stage.Do(holds);
    EXPECT_EQ(TickOfB(stage), 1) << when;
  }
}

TEST(Machine, ATriggerIsConsumedByTheOneTransitionThatItFires) {
  GraphStage stage = Running(
      "{from: a, to: b, when: patient, duration: 0}, {from: b, to: c, when: patient, duration: 0}");
  stage.Do(Trigger{"patient"});
  stage.Run(30);
  EXPECT_EQ(stage.state(), "b");
}

TEST(Machine, ATriggerThatNothingTakesExpires) {
  for (const auto& [trigger, wait, taken] :
       {std::tuple("go", 0, true), {"go", 1, false}, {"patient", 6, true}, {"patient", 7, false}}) {
    GraphStage stage = Running(fmt::format("{{from: a, to: b, when: [on, {}]}}", trigger));
    stage.Do(Trigger{trigger});
    stage.Run(wait);
    stage.Do(SetParameter{"on", true});
    EXPECT_EQ(TickOfB(stage), taken ? 1 : -1) << trigger << wait;
  }
}

TEST(Machine, ACrossFadeFollowsItsCurve) {
  for (const auto& [curve, part] : {std::pair("linear", 0.25),
                                    {"smooth", 0.15625},
                                    {"ease_in", 0.0625},
                                    {"ease_out", 0.4375}}) {
    GraphStage stage = Running(fmt::format("{{from: a, to: b, duration: 0.2, curve: {}}}", curve));
    EXPECT_NEAR(stage.HeightAfter(3), 10 + 10 * part, kClose) << curve;
    EXPECT_NEAR(stage.HeightAfter(9), 20, kClose);
  }
}

TEST(Machine, AFadeAskedForOnEveryTickIsNotRestarted) {
  for (const bool by_trigger : {true, false}) {
    GraphStage stage = Running("{from: any, to: b, when: go, duration: 0.2}");
    for (int tick = 1; tick <= 12; ++tick) {
      by_trigger ? stage.Do(Trigger{"go"}) : stage.Do(PlayState{"b", "", 0.2});
      EXPECT_NEAR(stage.HeightAfter(1), 10 + 10.0 * tick / 12, kClose);
    }
    EXPECT_EQ(stage.Told(), (Lines{"1 enter a", "1 leave a", "1 enter b"}));
  }
}

TEST(Machine, ATransitionMayRestartItsState) {
  GraphStage stage = Running("{from: any, to: rise, when: go, duration: 0, restart: true}");
  for (int i = 0; i < 2; ++i) {
    stage.Do(Trigger{"go"});
    EXPECT_NEAR(stage.HeightAfter(15), 0.25, kClose);
  }
}

TEST(Machine, AnExitTimeIsInPassesOfTheState) {
  for (const auto& [state, exit_time, tick] : {std::tuple("once", "0.3", 19),
                                               {"once", "end", 61},
                                               {"back", "0.5", 16},
                                               {"long", "end", 121},
                                               {"short", "2.5", 151},
                                               {"held", "0.5", 31},
                                               {"once", "0", 1}}) {
    GraphStage stage =
        Running(fmt::format("{{from: a, to: {0}, duration: 0}}, "
                            "{{from: {0}, to: b, exit_time: {1}}}",
                            state, exit_time));
    EXPECT_EQ(TickOfB(stage), tick) << state << exit_time;
  }
}

TEST(Machine, ALoopThatMissedItsExitTimeWaitsForTheNextPass) {
  GraphStage stage = Running("{from: a, to: b, when: on, exit_time: 0.5}");
  stage.Run(40);
  stage.Do(SetParameter{"on", true});
  EXPECT_EQ(40 + TickOfB(stage), 91);
}

TEST(Machine, TheHighestPriorityWinsAndThenTheFirstWritten) {
  GraphStage stage =
      Running("{from: a, to: c}, {from: a, to: b, priority: 2}, {from: a, to: rise, priority: 2}");
  EXPECT_EQ(TickOfB(stage), 1);
}

TEST(Machine, ATransitionSaysWhatMayInterruptIt) {
  for (const auto& [rule, priority, tick] : {std::tuple("any", 0, 2),
                                             {"none", 9, 13},
                                             {"higher_priority", 1, 13},
                                             {"higher_priority", 2, 2}}) {
    for (const char* blend : {"cross_fade", "inertialize"}) {
      GraphStage stage = Running(fmt::format(
          "{{from: a, to: c, duration: 0.2, priority: 1, interrupted_by: {}, blend: {}}}, "
          "{{from: c, to: b, priority: {}}}",
          rule, blend, priority));
      EXPECT_EQ(TickOfB(stage), tick) << rule << priority << blend;
    }
  }
}

TEST(Machine, AnInterruptionFadesFromWhatWasShowing) {
  GraphStage stage =
      Running("{from: a, to: b, duration: 0.2}, {from: b, to: c, when: go, duration: 0.4}");
  EXPECT_NEAR(stage.HeightAfter(6), 15, kClose);
  stage.Do(Trigger{"go"});
  EXPECT_NEAR(stage.HeightAfter(12), (15 + 100) / 2.0, kClose);
}

TEST(Machine, TheCostStaysBoundedHoweverOftenItIsInterrupted) {
  GraphStage stage = Running(
      "{from: a, to: b, duration: 9}, {from: b, to: c, duration: 9}, "
      "{from: c, to: a, duration: 9}");
  float last = 10;
  for (int tick = 0; tick < 1000; ++tick) {
    const float now = stage.HeightAfter(1);
    ASSERT_NEAR(now, last, 0.25) << tick;  // A fade alone covers 90 in 540 ticks.
    last = now;
    ASSERT_LE(stage.frame().recipe(0).samples.size(), Fader::kMaxVoices);
    ASSERT_LE(stage.frame().recipe(0).steps.size(), 2U);
  }
}

TEST(Machine, InstantTransitionsChainAndACycleOfThemCannotHangATick) {
  GraphStage stage = Running(
      "{from: a, to: b, duration: 0}, {from: b, to: c, duration: 0}, "
      "{from: c, to: a, duration: 0}");
  stage.Run(1);
  EXPECT_EQ(stage.Told(), (Lines{"1 enter a", "1 leave a", "1 enter b", "1 leave b", "1 enter c"}));
  GraphStage itself = Running("{from: a, to: a, duration: 0}");
  itself.Run(1);
  EXPECT_EQ(itself.Told(), (Lines{"1 enter a", "1 leave a", "1 enter a"}));
}

TEST(Machine, PhaseSyncStartsTheNewStateInStepAndKeepsItThere) {
  GraphStage stage = Running(
      "{from: a, to: short, duration: 0}, "
      "{from: short, to: long, when: go, duration: 1, sync: true}");
  stage.Run(15);
  stage.Told();
  stage.Do(Trigger{"go"});
  for (int tick = 0; tick < 59; ++tick) {
    stage.Run(1);
    const std::span<const Voice> voices = stage.base().fader.voices();
    ASSERT_NEAR(voices[0].Phase(), voices[1].Phase(), 1e-5);
  }
  // A pass takes 1 + t seconds at time t of the fade.
  EXPECT_NEAR(stage.HeightAfter(1), 0.25 + std::log(2), 0.01);
  EXPECT_EQ(std::ranges::count_if(stage.Told(), [](auto& s) { return s.ends_with("step"); }), 1);
}

TEST(Machine, AParameterDrivesAStatesSpeed) {
  GraphStage stage = Running("{from: a, to: rise, duration: 0}");
  stage.Do(SetParameter{"pace", 3.0});
  EXPECT_NEAR(stage.HeightAfter(10), 0.5, kClose);
  stage.Do(SetParameter{"pace", -0.5});
  EXPECT_NEAR(stage.HeightAfter(12), 0.4, kClose);
}

TEST(Machine, ItDoesSoToAStateThatPlaysAsAOneShot) {
  GraphStage stage = Running("");
  stage.Do(SetParameter{"pace", 0.0});
  stage.Do(PlayState{"paced", "", 0});
  EXPECT_NEAR(stage.HeightAfter(10), 0, kClose);
  stage.Do(SetParameter{"pace", 3.0});
  EXPECT_NEAR(stage.HeightAfter(10), 0.5, kClose);
}

TEST(Machine, AWindowOfAStateThatIsCutIsInterrupted) {
  GraphStage stage =
      Running("{from: a, to: once, duration: 0}, {from: once, to: b, exit_time: 0.6, duration: 0}");
  stage.Run(1);
  stage.Told();
  stage.Run(100);
  EXPECT_EQ(stage.Told(), (Lines{"24 open hit", "37 cut hit", "37 leave once", "37 enter b"}));
}

TEST(Machine, ANestedMachineIsEnteredFromOutsideInAndLeftFromInsideOut) {
  GraphStage stage = Running(
      "{from: a, to: inner, duration: 0}, {from: inner, to: c, when: go}, "
      "{from: c, to: inner/late, when: go}");
  EXPECT_NEAR(stage.HeightAfter(15), 0.5, kClose);
  for (const char* trigger : {"other", "go", "go"}) {
    stage.Do(Trigger{trigger});
    stage.Run(1);
  }
  EXPECT_EQ(stage.Told(),
            (Lines{"1 enter a", "1 leave a", "1 enter inner", "1 enter inner/x", "16 leave inner/x",
                   "16 enter inner/y", "17 leave inner/y", "17 leave inner", "17 enter c",
                   "18 leave c", "18 enter inner", "18 enter inner/y"}));
}

TEST(Machine, PlayingAStateLoopsItAsTheBaseOrElsePlaysItAsAOneShot) {
  GraphStage stage = Running("");
  stage.Do(PlayState{"b"});
  EXPECT_NEAR(stage.HeightAfter(100), 20, kClose);
  stage.Do(PlayState{"once"});
  EXPECT_TRUE(stage.Declines(PlayState{"back"}));
  EXPECT_NEAR(stage.HeightAfter(30), 25, kClose);
  EXPECT_EQ(stage.state(), "b");
  EXPECT_NEAR(stage.HeightAfter(60), 20, kClose);
  stage.Do(PlayState{"inner"});
  EXPECT_EQ(stage.state(), "inner/x");
}

TEST(Machine, EnteringPlaysTheStateThatTheEntryPointLeadsTo) {
  GraphStage stage = Running("");
  stage.Do(Enter{"high"});
  EXPECT_EQ(stage.state(), "c");
  stage.Do(Enter{"strike"});
  EXPECT_TRUE(stage.one_shot().playing());
  EXPECT_EQ(stage.state(), "c");
  stage.Do(Enter{"late", "nested"});
  EXPECT_EQ(stage.state(), "y");
  stage.Do(RunMachine{"main", "strike"});
  EXPECT_EQ(stage.state(), "once");
  stage.Do(RunMachine{"main"});
  EXPECT_EQ(stage.state(), "a");
}

TEST(Machine, AnotherBaseEndsIt) {
  GraphStage stage = Running("{from: a, to: b, when: go}");
  stage.Do(command::LoopClip{"hundred"});
  stage.Do(Trigger{"go"});
  EXPECT_NEAR(stage.HeightAfter(30), 100, kClose);
  EXPECT_EQ(stage.Told(), (Lines{"1 enter a", "1 leave a"}));
}

TEST(Machine, AnEditedClipIsTakenWhenItsStateIsNextEntered) {
  GraphStage stage = Running("{from: a, to: a, when: go, duration: 0}");
  stage.world().SetLibrary(
      LibraryOf(Must(stage.actor().character().WithClip(Rises("ten", 11, 11)))));
  EXPECT_NEAR(stage.HeightAfter(1), 10, kClose);
  stage.Do(Trigger{"go"});
  EXPECT_NEAR(stage.HeightAfter(1), 11, kClose);
}

TEST(Machine, AnActorTakesAFirstGraphAndKeepsItsOwnOverAnother) {
  Stage stage(Must(Character::Create("subject", {Stick(), {Rises("ten", 10, 10)}})));
  stage.Do(command::LoopClip{"ten"});
  stage.world().SetLibrary(
      LibraryOf(GraphStick("{parameters: {a: bool}, layers: {top: {weight: 0.5}}}")));
  stage.Do(SetParameter{"a", true});
  stage.Do(command::LoopClip{"twenty", "top"});
  stage.world().SetLibrary(LibraryOf(GraphStick("parameters: {b: bool}")));
  stage.Run(20);
  EXPECT_NEAR(stage.pose().local[kLeg].translation.y, 15, kClose);
  EXPECT_TRUE(Fails(stage.Try(SetParameter{"b", true}), ErrorCode::kNotFound, "'b'"));
}

TEST(Machine, BadInputIsRefusedAndChangesNothing) {
  using enum ErrorCode;
  GraphStage stage = Running("");
  EXPECT_TRUE(stage.Refuses(SetParameter{"pase", 1.0}, kNotFound, "did you mean 'pace'"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"f", true}, kInvalid, "'f' is a float"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"f", std::nan("")}, kInvalid, "cannot be nan"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"f", 1e10}, kInvalid, "cannot be"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"n", 0.5}, kInvalid, "whole number"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"n", 3e9}, kInvalid, "32 bits"));
  EXPECT_TRUE(stage.Refuses(SetParameter{"on", 1.0}, kInvalid, "'on' is a bool"));
  EXPECT_TRUE(stage.Refuses(Trigger{"on"}, kInvalid, "not a trigger"));
  EXPECT_TRUE(stage.Refuses(PlayState{"onse"}, kNotFound, "did you mean 'once'"));
  EXPECT_TRUE(stage.Refuses(PlayState{"a", "mane"}, kNotFound, "no state machine 'mane'"));
  EXPECT_TRUE(stage.Refuses(PlayState{"b", "", -1}, kInvalid, "fade time"));
  EXPECT_TRUE(stage.Refuses(Enter{"low"}, kNotFound, "no entry point 'low'"));
  EXPECT_TRUE(stage.Refuses(RunMachine{"main", "low"}, kNotFound, "no entry point 'low'"));
}

}  // namespace
}  // namespace posed::test
