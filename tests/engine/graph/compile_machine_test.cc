#include "tests/engine/graph/compile_fixture.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::StartsWith;
using Is = Condition::Test;

const std::string kParameters =
    "parameters: {speed: float, tempo: float, combo: int, grounded: bool, fire: trigger}\n";

class Machines : public GraphDocument {
 protected:
  Machine First(const std::string& machines) const {
    return Compile(kParameters + "machines:" + machines).machines[0];
  }

  // From the state "a" to "b".
  Transition TransitionWith(std::string_view keys) const {
    return First(fmt::format(
                     "\n m: {{states: {{a: , b: }}, transitions: [{{from: a, to: b, {}}}]}}", keys))
        .transitions.at(0);
  }

  static const std::vector<int>& Exits(const Machine& machine, const std::string& path) {
    return machine.states[machine.by_path.at(path)].exits;
  }
};

TEST_F(Machines, ParametersHaveTypesInitialValuesAndLifetimes) {
  using Type = Parameter::Type;
  EXPECT_THAT(
      Compile(R"(parameters:
  a: float
  b: {type: float, initial: 0.1}
  c: {type: int, initial: -2147483648}
  d: {type: bool, initial: true}
  e: trigger
  f: {type: trigger, lifetime: 0.2})")
          .parameters.items(),
      ElementsAre(FieldsAre("a", Type::kFloat, 0, Time()),
                  FieldsAre("b", Type::kFloat, double{0.1F}, Time()),
                  FieldsAre("c", Type::kInt, INT32_MIN, Time()),
                  FieldsAre("d", Type::kBool, 1, Time()), FieldsAre("e", Type::kTrigger, 0, Time()),
                  FieldsAre("f", Type::kTrigger, 0, kSecond / 5)));
}

TEST_F(Machines, StatesPlayClipsBlendSpacesOrNothing) {
  const Graph graph = Compile(kParameters + R"(
blend_spaces: {s: {parameters: speed, samples: [{clip: idle, at: 0}]}}
machines:
  m:
    default: move
    states:
      short: idle
      own: attack
      told: {clip: attack, loop: ping_pong, speed: -1.2}
      move: {blend_space: s, speed: tempo}
      none:)");
  const Machine& machine = graph.machines[0];
  const std::vector<State>& states = machine.states;
  EXPECT_EQ(machine.name, "m");
  EXPECT_EQ(machine.start, 3);
  EXPECT_EQ(states[0].source, State::Source(Must(hero->Find("idle"))));
  EXPECT_EQ(states[0].loop, Loop::kRepeat);
  EXPECT_EQ(states[1].loop, Loop::kOnce);
  EXPECT_EQ(states[2].loop, Loop::kPingPong);
  EXPECT_EQ(states[2].speed, Speed(-1.2));
  EXPECT_EQ(states[3].source, State::Source(graph.blend_spaces[0]));
  EXPECT_THAT(states[3].speed_parameters, ElementsAre(1));
  EXPECT_EQ(states[4].source, State::Source());
}

TEST_F(Machines, NestedStatesFollowTheirHolderAndTakeOnItsSpeed) {
  const Machine machine = First(R"(
  main:
    entries: {spawn: ground, hit: air/fall, thrown: air/high}
    states:
      air: {machine: airborne, speed: {parameter: tempo, times: 2}}
      ground: idle
  airborne:
    default: fall
    entries: {high: rise}
    states:
      rise: {clip: walk, speed: {parameter: speed, times: 1.5}}
      fall: idle)");
  EXPECT_THAT(machine.by_path, ElementsAre(Pair("air", 0), Pair("air/fall", 2), Pair("air/rise", 1),
                                           Pair("ground", 3)));
  EXPECT_THAT(machine.entries, ElementsAre(Pair("air/high", 1), Pair("hit", 2), Pair("spawn", 3),
                                           Pair("thrown", 1)));
  EXPECT_EQ(machine.start, 2);
  EXPECT_EQ(machine.states[0].leaf, 2);
  EXPECT_EQ(machine.states[1].parent, 0);
  EXPECT_EQ(machine.states[1].speed, Speed(3));
  EXPECT_THAT(machine.states[1].speed_parameters, ElementsAre(0, 1));
  EXPECT_EQ(machine.states[3].parent, kNoState);
  EXPECT_EQ(machine.words->name, "main");
  EXPECT_THAT(machine.words->payloads, ElementsAre(Payload("air"), Payload("air/rise"),
                                                   Payload("air/fall"), Payload("ground")));
}

TEST_F(Machines, AMachineNestedTwiceHasItsOwnTransitionsEachTime) {
  const Machine machine = First(R"(
  main: {states: {x: {machine: inner}, y: {machine: inner}}}
  inner: {states: {a: , b: }, transitions: [{from: any, to: b}]})");
  ASSERT_EQ(machine.transitions.size(), 2);
  EXPECT_THAT(Exits(machine, "x/a"), ElementsAre(0));
  EXPECT_THAT(Exits(machine, "y/a"), ElementsAre(1));
  EXPECT_EQ(machine.transitions[1].from, kNoState);
  EXPECT_EQ(machine.transitions[1].scope, machine.by_path.at("y"));
  EXPECT_EQ(machine.transitions[1].to, machine.by_path.at("y/b"));
}

TEST_F(Machines, TransitionsHaveDefaults) {
  EXPECT_THAT(TransitionWith(""),
              FieldsAre(0, kNoState, 1, IsEmpty(), std::nullopt, 0, kSecond * 15 / 100,
                        Easing::kLinear, false, false, InterruptedBy::kAny));
}

TEST_F(Machines, TransitionsTakeEveryKey) {
  EXPECT_THAT(TransitionWith("exit_time: 0.9, priority: -3, duration: 0.1, curve: smooth, "
                             "blend: inertialize, sync: true, interrupted_by: higher_priority"),
              FieldsAre(0, kNoState, 1, IsEmpty(), 0.9, -3, kSecond / 10, Easing::kSmooth, true,
                        true, InterruptedBy::kHigherPriority));
  EXPECT_EQ(TransitionWith("exit_time: end").exit_time, 1);
  EXPECT_EQ(TransitionWith("curve: ease_in").easing, Easing::kEaseIn);
  EXPECT_EQ(TransitionWith("curve: ease_out").easing, Easing::kEaseOut);
  EXPECT_EQ(TransitionWith("interrupted_by: none").interruption, InterruptedBy::kNone);
  EXPECT_FALSE(TransitionWith("blend: cross_fade").inertialize);
}

TEST_F(Machines, NumbersAreComparedInSixWaysWithOrWithoutSpaces) {
  EXPECT_THAT(
      TransitionWith("when: [speed < 0.1, speed<=-2, combo == +2, combo!=3, speed >=1e3, speed> 0]")
          .conditions,
      ElementsAre(FieldsAre(0, Is::kLess, double{0.1F}), FieldsAre(0, Is::kAtMost, -2),
                  FieldsAre(2, Is::kEqual, 2), FieldsAre(2, Is::kUnequal, 3),
                  FieldsAre(0, Is::kAtLeast, 1000), FieldsAre(0, Is::kGreater, 0)));
}

TEST_F(Machines, BoolsAndTriggersAreComparedToZero) {
  for (const std::string set : {"grounded", "grounded == true", "grounded != false"}) {
    EXPECT_THAT(TransitionWith("when: " + set).conditions,
                ElementsAre(FieldsAre(3, Is::kUnequal, 0)));
  }
  for (const std::string unset : {"not grounded", "grounded==false", "grounded != true"}) {
    EXPECT_THAT(TransitionWith("when: " + unset).conditions,
                ElementsAre(FieldsAre(3, Is::kEqual, 0)));
  }
  EXPECT_THAT(TransitionWith("when: fire and not grounded and combo>1").conditions,
              ElementsAre(FieldsAre(4, Is::kUnequal, 0), FieldsAre(3, Is::kEqual, 0),
                          FieldsAre(2, Is::kGreater, 1)));
}

TEST_F(Machines, ExitsGoByPriorityThenAnyThenDepthThenTheFile) {
  const Machine machine = First(R"(
  main:
    states: {air: {machine: inner}, out: }
    transitions:
      - {from: air/a, to: out, priority: -1}  # 0
      - {from: air/a, to: out}                # 1
      - {from: air, to: out}                  # 2
      - {from: any, to: out}                  # 3
  inner:
    states: {a: , b: }
    transitions:
      - {from: a, to: b}                      # 4
      - {from: any, to: b}                    # 5
      - {from: a, to: b, priority: 1}         # 6)");
  EXPECT_THAT(Exits(machine, "air/a"), ElementsAre(6, 3, 5, 1, 2, 4, 0));
  EXPECT_THAT(Exits(machine, "air/b"), ElementsAre(3, 2));
  EXPECT_THAT(Exits(machine, "air"), IsEmpty());
  EXPECT_THAT(Exits(machine, "out"), IsEmpty());
}

TEST_F(Machines, OnlyARestartLeavesTheStateThatItLeadsTo) {
  const Machine machine = First(R"(
  main:
    states: {air: {machine: inner}, out: }
    transitions:
      - {from: any, to: air}                  # 0
      - {from: any, to: air, restart: true}   # 1
      - {from: air, to: air/b}                # 2
      - {from: air, to: air/second}           # 3
      - {from: [out, air], to: out}           # 4 and 5
  inner: {entries: {second: b}, states: {a: , b: }})");
  EXPECT_THAT(Exits(machine, "air/a"), ElementsAre(1, 2, 3, 5));
  EXPECT_THAT(Exits(machine, "air/b"), ElementsAre(1, 5));
  EXPECT_THAT(Exits(machine, "out"), ElementsAre(0, 1, 4));
  EXPECT_EQ(machine.transitions[0].to, machine.by_path.at("air/a"));
  EXPECT_EQ(machine.transitions[3].to, machine.by_path.at("air/b"));
  EXPECT_EQ(machine.transitions[5].from, machine.by_path.at("air"));
}

TEST_F(Machines, WarnOnceOfAStateThatNothingLeadsTo) {
  EXPECT_THAT(
      Warnings(R"(machines:
  main:
    entries: {door: entered}
    states: {x: {machine: inner}, y: {machine: inner}, entered: , lost: , beyond: }
    transitions: [{from: x, to: y/from_outside}, {from: lost, to: beyond}]
  inner:
    states:
      first:
      from_outside:
      never:)"),
      ElementsAre(StartsWith("g.yaml:4: state 'beyond' of machine 'main' cannot be reached"),
                  StartsWith("g.yaml:4: state 'lost'"),
                  StartsWith("g.yaml:10: state 'never' of machine 'inner'")));
}

TEST_F(Machines, WarnOfAnExitTimeThatIsNeverReached) {
  EXPECT_THAT(Warnings(R"(machines:
  m:
    states: {once: attack, again: idle}
    transitions:
      - {from: once, to: again, exit_time: end}
      - {from: again, to: once, exit_time: 2}
      - {from: once, to: again, exit_time: 1.5})"),
              ElementsAre(StartsWith("g.yaml:7: state 'once' plays once")));
}

TEST_F(Machines, WarnOfACycleThatTakesNoTime) {
  const auto with = [&](std::string_view keys) {
    return Warnings(kParameters + fmt::format(R"(machines:
  outer: {{states: {{x: {{machine: m}}}}}}
  m:
    states: {{a: , b: , c: }}
    transitions:
      - {{from: a, to: c, duration: 0}}
      - {{from: b, to: c, duration: 0}}
      - {{from: c, to: b, {}}})",
                                              keys));
  };
  EXPECT_THAT(with("duration: 0"),
              ElementsAre(AllOf(StartsWith("g.yaml:8: "), HasSubstr("cycle"))));
  EXPECT_THAT(with("duration: 0.1"), IsEmpty());
  EXPECT_THAT(with("duration: 0, when: fire"), IsEmpty());
  EXPECT_THAT(with("duration: 0, exit_time: 1"), IsEmpty());
}

TEST_F(Machines, WarningsPastAHundredAreCounted) {
  const auto warnings = Warnings("machines:\n m:\n  states:" + Repeat(151, "\n   s{0}:"));
  ASSERT_EQ(warnings.size(), 101);
  EXPECT_THAT(warnings.back(), HasSubstr("50 more warnings"));
}

TEST_F(Machines, RefuseWrongNames) {
  ExpectRefused(
      kParameters + "machines:\n inner: {entries: {high: rise}, states: {rise: }}\n m:\n  ",
      {{"states: {a: wlak}", "no clip 'wlak'; did you mean 'walk'?", kNotFound},
       {"states: {a: {blend_space: s}}", "no blend space 's'", kNotFound},
       {"states: {a: {machine: iner}}", "did you mean 'inner'?", kNotFound},
       {"states: {a: {speed: temp}}", "did you mean 'tempo'?", kNotFound},
       {"states: {a: {speed: combo}}", "'combo' is an int, but a speed needs a float"},
       {"states: {idle: }\n  default: idel", "did you mean 'idle'?", kNotFound},
       {"states: {idle: }\n  entries: {e: idel}", "did you mean 'idle'?", kNotFound}});
  ExpectRefused(
      kParameters + R"(machines:
  inner: {entries: {high: rise}, states: {rise: }}
  m:
    states: {idle: , air: {machine: inner}}
    transitions:
      - )",
      {{"{from: idel, to: air}", "'m' has no state 'idel'; did you mean 'idle'?", kNotFound},
       {"{from: idle, to: air/ris}", "did you mean 'air/rise'?", kNotFound},
       {"{from: idle, to: air/hig}", "did you mean 'air/high'?", kNotFound},
       {"{from: air/high, to: idle}", "no state 'air/high'", kNotFound},
       {"{from: idle, to: any}", "no state 'any'", kNotFound}});
}

TEST_F(Machines, ANestedMachineCannotNameStatesOutsideIt) {
  ExpectRefused("machines:\n m: {states: {out: , air: {machine: inner}}}\n inner: ",
                {{"{states: {a: }, transitions: [{from: a, to: out}]}",
                  "machine 'inner' has no state 'out'", kNotFound}});
}

TEST_F(Machines, RefuseConditionsOfTheWrongType) {
  ExpectRefused(
      kParameters +
          "machines:\n m:\n  states: {a: }\n  transitions:\n  - from: a\n    to: a\n    when: ",
      {{"sped > 1", "no parameter 'sped'; did you mean 'speed'?", kNotFound},
       {"speed", "'speed' is a float, and must be compared to a number"},
       {"not combo", "'combo' is an int, and must be compared to a number"},
       {"speed == true", "must be compared to a number"},
       {"speed < 1e300", "never further from zero"},
       {"combo == 1.5", "whole number"},
       {"combo < 2147483648", "32 bits"},
       {"grounded == 1", "'grounded' is a bool, and can only be tested for being true or false"},
       {"grounded < true", "true or false"},
       {"not fire", "'fire' is a trigger, and can only be tested for being set"},
       {"fire > 0", "being set"}});
}

TEST_F(Machines, RefuseAMachineThatNestsItself) {
  ExpectRefused("machines:\n", {{" a: {states: {s: {machine: a}}}", "'a' holds 'a'"},
                                {" a: {states: {s: {machine: b}}}\n b: {states: {s: {machine: a}}}",
                                 "'a' holds 'b' holds 'a'"}});
}

TEST_F(Machines, RefuseSpeedsThatMultiplyPastTheLimit) {
  ExpectRefused("machines:\n a: {states: {s: {machine: b, speed: 100}}}\n",
                {{" b: {states: {t: {speed: -11}}}", "state 's/t' has a speed of -1100"}});
}

TEST_F(Machines, NestEightDeepAndNoDeeper) {
  const auto nest = [](int levels) {
    return "machines:" + Repeat(levels - 1, "\n m{0}: {{states: {{s: {{machine: m{1}}}}}}}") +
           fmt::format("\n m{}: {{states: {{s: }}}}", levels - 1);
  };
  EXPECT_EQ(Compile(nest(8)).machines[0].states.back().path, "s/s/s/s/s/s/s/s");
  EXPECT_TRUE(Fails(With(nest(9)), kOverLimit, "g.yaml:9: ", "8 levels"));
}

TEST_F(Machines, RefuseNestingThatWouldBlowUp) {
  std::string yaml = "machines:";
  for (int i = 0; i < 7; ++i) {
    yaml += fmt::format("\n m{}:\n  states:", i) +
            Repeat(100, fmt::format("\n   s{{0}}: {{{{machine: m{}}}}}", i + 1));
  }
  EXPECT_TRUE(Fails(With(yaml + "\n m7: {states: {s: }}"), kOverLimit, "'m0'", "1024 states"));
}

TEST_F(Machines, ShareTheLimitsOfTheWholeGraph) {
  // The machine "big", and `users` more that nest it.
  const auto graph = [](const std::string& big, int users) {
    return "machines:\n big:" + big + Repeat(users, "\n m{0}: {{states: {{s: {{machine: big}}}}}}");
  };
  const auto states = [](int count) { return "\n  states:" + Repeat(count, "\n   s{0}:"); };
  const auto transitions = [](int count) {
    return "\n  transitions:\n  - {to: s0, from: [" + Repeat(count, "s1,") + "]}";
  };
  const std::string entries = "\n  entries:" + Repeat(1024, "\n   e{0}: s0");
  const std::string exits =
      "\n  transitions:" + Repeat(64, "\n  - {{from: any, to: s0, restart: true}}");

  EXPECT_EQ(Compile(graph(states(1023), 7)).machines[7].states.size(), 1024);
  EXPECT_TRUE(Fails(With(graph(states(1023), 8)), kOverLimit, "'m7'", "8192 states"));
  EXPECT_TRUE(Fails(With(graph(states(1) + entries, 8)), kOverLimit, "'m7'", "8192 entry points"));
  EXPECT_TRUE(Fails(With(graph(states(2) + transitions(4096), 4)), kOverLimit, "'m3'",
                    "16384 transitions"));
  EXPECT_TRUE(Fails(With(graph(states(1000) + exits, 4)), kOverLimit, "'m3'", "262144 ways out"));
}

TEST_F(Machines, RefuseWhatIsPastOtherLimits) {
  const std::string many = "machines:\n m:\n  states:" + Repeat(1024, "\n   s{0}:");
  const std::string from_any = "\n  - {{from: any, to: s0, restart: true}}";
  EXPECT_EQ(Compile(many + "\n  transitions:" + Repeat(64, from_any)).machines[0].states.size(),
            1024);
  ExpectRefused(many, {{"\n   more:", "1024 states", kOverLimit},
                       {"\n  transitions:" + Repeat(65, from_any), "65536 ways out", kOverLimit},
                       {"\n  transitions:\n  - {to: s0, from: [" + Repeat(4097, "s1,") + "]}",
                        "4096 transitions", kOverLimit},
                       {"\n  entries:" + Repeat(1025, "\n   e{0}: s0"), "1024 entry", kOverLimit}});
  const std::string name(128, 'n');
  ExpectRefused(
      "", {{"machines:" + Repeat(65, "\n m{0}: {{states: {{s: }}}}"), "limit of 64", kOverLimit},
           {"parameters:" + Repeat(257, "\n p{0}: int"), "limit of 256", kOverLimit},
           {"machines:\n a: {states: {" + name + ": {machine: b}}}\n b: {states: {" + name + ": }}",
            "256 bytes in a path", kOverLimit}});
}

}  // namespace
}  // namespace posed::test
