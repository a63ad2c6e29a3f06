#include "engine/format/character_graph.h"

#include "tests/engine/format/character_fixture.h"
#include "tests/engine/graph/compile_fixture.h"

namespace posed::test {
namespace {

using ::testing::IsEmpty;
using GraphRefusal = GraphDocument;

TEST_F(CharacterFile, TheGraphManualsExampleCompilesWithNoWarning) {
  const std::string manual = ReadFile(POSED_DOCS "/graph.md");
  const size_t start = manual.find("```yaml\n") + 8;
  const std::string example = manual.substr(start, manual.find("```", start) - start);
  const std::string rest = R"(
skeleton: hero.bvh
nodes:
  spine/hand_r:
  hips/thigh_l:
  thigh_l/shin_l:
  shin_l/foot_l:
  spine/cape_l:
  cape_l/hem_l:
  spine/cape_r:
  cape_r/hem_r:
clips:
  walk: &steps {clip: hero, markers: [{at: 0, payload: left}, {at: 0.5, payload: right}]}
  run: *steps
)";
  std::string clips;
  for (const char* name :
       {"idle", "attack", "rise", "fall", "wave", "aim_down", "aim_level", "aim_up"}) {
    clips += fmt::format("  {}: hero\n", name);
  }
  const auto hero = Must(Character::Create("hero", Must(Load(example + rest + clips))));
  EXPECT_THAT(hero->warnings(), IsEmpty());
  EXPECT_EQ(hero->graph().machines[0].states.size(), 5);
  EXPECT_EQ(hero->graph().layers.size(), 2);
  EXPECT_EQ(hero->graph().garments[0].chains.size(), 2);
}

TEST_F(CharacterFile, HasAGraphOnlyIfItHasOneOfItsKeys) {
  EXPECT_EQ(Must(Load("skeleton: hero.bvh")).graph, nullptr);
  SourceAsset asset = Must(Load("skeleton: hero.bvh\nbase: {clip: heros}"));
  EXPECT_EQ(asset.graph->document, "");
  EXPECT_TRUE(Fails(Character::Create("hero", std::move(asset)), ErrorCode::kNotFound,
                    "c.yaml:2: there is no clip 'heros'; did you mean 'hero'?"));
}

TEST_F(CharacterFile, ScalingItScalesSocketsAndCapsules) {
  const FileSet set = Must(Gather(R"(skeleton: hero.bvh
sockets: {s: {joint: hips, translation: [2, 0, 0]}}
colliders: {c: {joint: hips, from: [0, 4, 0], to: spine, radius: 8}}
garments: {g: {chains: hips, thickness: 1}})"));
  const Graph graph = Must(Character::Create("hero", Must(Import(set, {.scale = 0.5}))))->graph();
  EXPECT_EQ(graph.sockets[0].offset.translation, Vec3(1, 0, 0));
  EXPECT_THAT(graph.capsules[0], ::testing::FieldsAre("c", 0, Vec3(0, 2, 0), Vec3(0, 0, 10), 4));
  EXPECT_EQ(graph.garments[0].thickness, 0.5);
}

TEST_F(GraphDocument, KeepsItsBytes) {
  const std::string bytes = "\xEF\xBB\xBF# A comment\r\nparameters: {x: float}\r\n";
  const auto source = Must(character::ReadGraphDocument("g.yaml", bytes));
  EXPECT_EQ(source->document, bytes);
  EXPECT_EQ(source->Place(source->parameters.at(0).name.line), "g.yaml:2");
}

TEST_F(GraphRefusal, OfTheWholeDocument) {
  ExpectRefused("", {{"skeleton: hero.bvh", "unknown key 'skeleton'"},
                     {"machine: {}", "did you mean 'machines'?"},
                     {"novelty: 1\nversion: 2", "version 2 needs a newer Posed"},
                     {"[parameters]", "must be a map"},
                     {"layers: [a, b]", "'layers' must be a map"},
                     {"layers: {'': }", "must have 1 to 256 bytes"},
                     {"base: idle", "'base' must be a map"},
                     {"base: {clip: idle, machine: m}", "only one of"},
                     {"base: {clip: }", "'clip' must be the name of a clip"}});
}

TEST_F(GraphRefusal, OfParameters) {
  ExpectRefused("parameters:\n  ",
                {{"a: flaot", "did you mean 'float'?"},
                 {"a:", "must be float, int, bool or trigger"},
                 {"a: {initial: 1}", "'type' is missing"},
                 {"a: {type: int, inital: 1}", "did you mean 'initial'?"},
                 {"a: {type: float, initial: 2e9}", "from -1000000000 to 1000000000"},
                 {"a: {type: float, initial: .nan}", "must be a number"},
                 {"a: {type: int, initial: 1.5}", "a whole number"},
                 {"a: {type: int, initial: 2147483648}", "to 2147483647"},
                 {"a: {type: bool, initial: 1}", "true or false"},
                 {"a: {type: trigger, initial: true}", "a trigger has no 'initial'"},
                 {"a: {type: bool, lifetime: 1}", "only a trigger"},
                 {"a: {type: trigger, lifetime: -1}", "from 0 to 3600"},
                 {"top speed: float", "could not name parameter 'top speed'"},
                 {"a<b: float", "could not name"},
                 {"not: bool", "could not name"},
                 {"12: float", "could not name"}});
}

TEST_F(GraphRefusal, OfMachinesAndStates) {
  ExpectRefused("machines:\n  m: ",
                {{"", "machine 'm' has no states"},
                 {"{states: {}}", "has no states"},
                 {"{state: {a: }}", "did you mean 'states'?"},
                 {"{states: {a/b: }}", "may not hold '/'"},
                 {"{states: {any: }}", "may not be called 'any'"},
                 {"{states: {a: {clip: idle, blend_space: s}}}", "only one of"},
                 {"{states: {a: {clip: idle, loop: twice}}}", "once, repeat or ping_pong"},
                 {"{states: {a: {blend_space: s, loop: once}}}", "'loop' goes with 'clip'"},
                 {"{states: {a: {speed: 1001}}}", "from -1000 to 1000"},
                 {"{states: {a: {speed: {times: 2}}}}", "'parameter' is missing"},
                 {"{states: {a: }, entries: {x/y: a}}", "may not hold '/'"},
                 {"{states: {a: }, entries: {x: }}", "the name of a state"},
                 {"{states: {a: }, transitions: {from: a, to: a}}", "must be a list"}});
}

TEST_F(GraphRefusal, OfTransitions) {
  const std::string start = "machines:\n m:\n  states: {a: }\n  transitions:\n  - ";
  ExpectRefused(start, {{"to: a", "'from' is missing"},
                        {"{from: [], to: a}", "a list of states or 'any'"},
                        {"from: a", "'to' is missing"}});
  ExpectRefused(start + "from: a\n    to: a\n    ",
                {{"duraton: 1", "did you mean 'duration'?"},
                 {"duration: -0.1", "from 0 to 3600"},
                 {"duration: 3601", "from 0 to 3600"},
                 {"exit_time: -1", "from 0 to"},
                 {"exit_time: soon", "must be a number"},
                 {"priority: 0.5", "a whole number"},
                 {"curve: ease", "linear, smooth, ease_in or ease_out"},
                 {"blend: crossfade", "did you mean 'cross_fade'?"},
                 {"sync: maybe", "true or false"},
                 {"restart: 1", "true or false"},
                 {"interrupted_by: all", "any, higher_priority or none"},
                 {"when: a or b", "write a transition for each"},
                 {"when: [" + Repeat(17, "a,") + "]", "17 conditions", kOverLimit}});
  for (const std::string condition :
       {"''", "not", "a = 1", "a =< 1", "a <", "< 1", "a < b", "a b", "1 < a", "a < nan",
        "not a < 1", "a and", "a < 1 < 2", "{a: 1}"}) {
    ExpectRefused(start + "from: a\n    to: a\n    when: ",
                  {{condition, "must be NAME, not NAME, or"}});
  }
}

TEST_F(GraphRefusal, OfBlendSpaces) {
  const std::string one = "parameters: x, samples: [{clip: idle, at: 0}]}";
  ExpectRefused(
      "blend_spaces:\n  s: ",
      {{"{parameters: x}", "has no samples"},
       {"{samples: []}", "'parameters' is missing"},
       {"{parameters: [x, y, z]}", "one or two"},
       {"{parameters: x, samples: [{at: 0}]}", "'clip' is missing"},
       {"{parameters: x, samples: [{clip: idle}]}", "'at' is missing"},
       {"{parameters: x, samples: [{clip: idle, at: [0, 1]}]}", "there is one parameter"},
       {"{parameters: [x, y], samples: [{clip: idle, at: 0}]}", "a list of 2 numbers"},
       {"{parameters: x, samples: [{clip: idle, at: 1e10}]}", "to 1000000000"},
       {"{parameters: x, samples: [{clip: idle, at: 0, speed: 0}]}", "from 0.001 to 1000"},
       {"{id: 0, " + one, "from 1 to 4294967295"},
       {"{id: 4294967296, " + one, "from 1 to 4294967295"},
       {"{id: 2, " + one + "\n  t: {" + one, "'s' and 't' both have id 2"},
       {"{smoothing: -1, " + one, "from 0 to 3600"},
       {"{sync: [a, a], " + one, "lists 'a' twice"},
       {"{sync: [" + Repeat(17, "{0},") + "], " + one, "limit of 16", kOverLimit}});
}

TEST_F(GraphRefusal, OfMasksAndLayers) {
  ExpectRefused("masks:\n  m: ", {{"", "at least one joint"},
                                  {"{head: 1.5}", "from 0 to 1"},
                                  {"{head: }", "from 0 to 1, not empty"},
                                  {"[{head: 1}]", "the name of a joint"}});
  ExpectRefused("layers:\n  a: ",
                {{"{mode: add}", "did you mean 'additive'?"},
                 {"{weight: 2}", "from 0 to 1"},
                 {"{mask: []}", "at least one joint"},
                 {"{reference: rest}", "goes with 'mode: additive'"},
                 {"{mode: additive, reference: {at: 0}}", "'clip' is missing"},
                 {"{mode: additive, reference: {clip: idle, at: soon}}", "'frame N' or 'end'"}});
}

TEST_F(GraphRefusal, OfSocketsChainsAndCapsules) {
  ExpectRefused("", {{"sockets: {s: }", "'joint' is missing"},
                     {"sockets: {s: {joint: head, rotation: [0, 0, 0, 0]}}", "all zeros"},
                     {"sockets: {s: {joint: head, translation: [1, 2]}}", "a list of 3 numbers"},
                     {"ik_chains: {c: [thigh, shin]}", "a list of 3 joints"},
                     {"colliders: {c: {joint: hips}}", "'radius' is missing"},
                     {"colliders: {c: {joint: hips, radius: 0}}", "above 0"},
                     {"colliders: {c: {joint: hips, radius: 1, to: [0, 1e4, 0]}}", "to 1000"}});
}

TEST_F(GraphRefusal, OfGarments) {
  ExpectRefused("garments:\n  g: ", {{"", "'chains' is missing"},
                                     {"{chains: []}", "at least one chain"},
                                     {"{chains: [[l0]]}", "at least 2 joints"},
                                     {"{chains: [l0, ~]}", "a first joint"},
                                     {"{chains: [l0, m0], closed: true}", "at least 3 chains"},
                                     {"{chains: l0, stiffness: 1.1}", "from 0 to 1"},
                                     {"{chains: l0, damping: -0.1}", "from 0 to 1"},
                                     {"{chains: l0, drag: -1}", "from 0 to 1000"},
                                     {"{chains: l0, thickness: -1}", "from 0 to 1000"},
                                     {"{chains: l0, gravity: -9.81}", "a list of 3 numbers"},
                                     {"{chains: l0, wind: [2000, 0, 0]}", "from -1000 to 1000"}});
}

}  // namespace
}  // namespace posed::test
