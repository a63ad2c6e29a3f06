#include <set>

#include "engine/pose/evaluator.h"
#include "tests/engine/graph/compile_fixture.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Layers = GraphDocument;
using Body = GraphDocument;
using CharacterGraph = GraphDocument;

// Of the hips, the spine, the chest, the head and the thigh.
std::vector<float> Weights(const Layer& layer) {
  std::vector<float> weights(5);
  for (int joint = 0; joint < 5; ++joint) weights[joint] = layer.mask->weight(joint);
  return weights;
}

TEST_F(Layers, AJointsWeightHoldsBelowItUntilADeeperEntry) {
  const Graph graph = Compile(R"(
masks:
  upper: {head: 0, spine: 0.5}
  ends: [head, hips/thigh]
  thigh: chest
layers:
  named: {mask: upper}
  listed: {mask: ends}
  mask_before_joint: {mask: thigh}
  joint: {mask: spine}
  in_place: {mask: {hips: 0.25, chest: 1}}
  whole:)");
  EXPECT_THAT(Weights(graph.layers[0]), ElementsAre(0, 0.5, 0.5, 0, 0));
  EXPECT_THAT(Weights(graph.layers[1]), ElementsAre(0, 0, 0, 1, 1));
  EXPECT_THAT(Weights(graph.layers[2]), ElementsAre(0, 0, 1, 1, 0));
  EXPECT_THAT(Weights(graph.layers[3]), ElementsAre(0, 1, 1, 1, 0));
  EXPECT_THAT(Weights(graph.layers[4]), ElementsAre(0.25, 0.25, 1, 1, 0.25));
  EXPECT_THAT(graph.layers[5], FieldsAre(::testing::Pointee(std::string("whole")), false, nullptr,
                                         nullptr, 1, kNoParameter, Opening()));
}

TEST_F(Layers, AndTheBaseOpenWithAClipABlendSpaceOrAMachine) {
  const Graph graph = Compile(R"(
parameters: {x: float, w: float}
blend_spaces: {s: {parameters: x, samples: [{clip: idle, at: 0}]}}
machines: {first: {states: {a: }}, second: {states: {a: }}}
base: {machine: second}
layers:
  a: {clip: walk, weight: 0.25}
  b: {blend_space: s, weight: w}
  c: {machine: first, weight: {parameter: w, times: 0.5}})");
  EXPECT_EQ(graph.opening, Opening(1));
  EXPECT_EQ(graph.layers[0].opening, Opening(Must(hero->Find("walk"))));
  EXPECT_EQ(graph.layers[1].opening, Opening(graph.blend_spaces[0]));
  EXPECT_EQ(graph.layers[2].opening, Opening(0));
  const auto weight = [&](int i) {
    return std::pair(graph.layers[i].weight, graph.layers[i].weight_parameter);
  };
  EXPECT_EQ(weight(0), std::pair(0.25F, kNoParameter));
  EXPECT_EQ(weight(1), std::pair(1.F, 1));
  EXPECT_EQ(weight(2), std::pair(0.5F, 1));
}

TEST_F(Layers, AnAdditiveOneHasTheRestPoseOrAMomentOfAClipAsItsReference) {
  Clip raised = GraphClip("raised");
  raised.tracks[0].values[0] = 3;
  Put(raised);
  const auto head = [&](const std::string& keys) {
    const Graph graph = Compile("layers: {a: {mode: additive, " + keys + "}}");
    EXPECT_TRUE(graph.layers[0].additive);
    RecipeBook book;
    book.Begin(hero->skeleton());
    book.Add(Hold{graph.layers[0].reference.get()});
    return Evaluate(book[0]).local[3].translation;
  };
  EXPECT_TRUE(Near(head(""), {0, 1, 0}));
  EXPECT_TRUE(Near(head("reference: rest"), {0, 1, 0}));
  EXPECT_TRUE(Near(head("reference: raised"), {3, 1, 0}, 1e-3));
  EXPECT_TRUE(Near(head("reference: {clip: walk, at: 0.25}"), {0.25, 1, 0}, 1e-3));
  EXPECT_TRUE(Near(head("reference: {clip: walk, at: frame 15}"), {0.5, 1, 0}, 1e-3));
  EXPECT_TRUE(Near(head("reference: {clip: walk, at: end}"), {1, 1, 0}, 1e-3));
}

TEST_F(Layers, RefuseWrongNamesTypesAndCounts) {
  ExpectRefused(
      "parameters: {on: bool}\nmasks: {upper: spine}\nlayers:\n a: ",
      {{"{mask: uper}", "no mask or joint 'uper'; did you mean 'upper'?", kNotFound},
       {"{mask: [spin]}", "did you mean 'spine'?", kNotFound},
       {"{mask: [spine, hips/spine]}", "the mask has 'hips/spine' twice"},
       {"{weight: on}", "'on' is a bool, but a weight needs a float"},
       {"{clip: wak}", "did you mean 'walk'?", kNotFound},
       {"{machine: m}", "no machine 'm'", kNotFound},
       {"{mode: additive, reference: idl}", "did you mean 'idle'?", kNotFound},
       {"{mode: additive, reference: {clip: idle, at: 2}}", "'2' lies outside clip 'idle'"}});
  ExpectRefused("", {{"base: {blend_space: s}", "no blend space 's'", kNotFound},
                     {"masks: {unused: {hed: 1}}", "did you mean 'head'?", kNotFound},
                     {"masks:" + Repeat(257, "\n m{0}: head"), "257 masks", kOverLimit},
                     {"layers:" + Repeat(17, "\n l{0}:"), "17 layers", kOverLimit}});
}

TEST_F(Body, SocketsAndChainsFindTheirJoints) {
  const Graph graph = Compile(R"(
sockets:
  hat: {joint: head, translation: [1, 2, 3], rotation: [0, 2, 0, 0], scale: [4, 5, 6]}
  plain: {joint: foot}
ik_chains: {leg: [thigh, shin, foot], twisted: [hips, chest, l2]})");
  EXPECT_THAT(
      graph.sockets.items(),
      ElementsAre(FieldsAre("hat", 3, Transform{{1, 2, 3}, QuatXyzw(0, 1, 0, 0), {4, 5, 6}}),
                  FieldsAre("plain", 6, Transform())));
  EXPECT_THAT(graph.chains.items(),
              ElementsAre(FieldsAre("leg", Chain{4, 5, 6}), FieldsAre("twisted", Chain{0, 2, 9})));
}

TEST_F(Body, ACapsuleEndsAtPointsOrWhereJointsRestInItsOwnSpace) {
  const Graph graph = Compile(R"(colliders:
  given: {joint: hips, from: [1, 2, 3], to: [4, 5, 6], radius: 0.5}
  ball: {joint: hips, from: [1, 2, 3], radius: 1}
  bone: {joint: thigh, to: foot, radius: 1}
  turned: {joint: spine, from: hips, to: head, radius: 1})");
  EXPECT_THAT(graph.capsules[0], FieldsAre("given", 0, Vec3(1, 2, 3), Vec3(4, 5, 6), 0.5));
  EXPECT_EQ(graph.capsules[1].to, Vec3(1, 2, 3));
  EXPECT_THAT(graph.capsules[2], FieldsAre("bone", 4, Vec3(0), Vec3(0, 2, 0), 1));
  EXPECT_TRUE(Near(graph.capsules[3].from, {0, 0.5, 0}));
  EXPECT_TRUE(Near(graph.capsules[3].to, {0, 2, 0}));
}

TEST_F(Body, GarmentsTakeEveryKeyAndHaveDefaults) {
  const Graph graph = Compile(R"(
colliders: {a: {joint: hips, radius: 1}, b: {joint: head, radius: 1}}
garments:
  skirt:
    chains: [l0, [m0, m1, m2], r0]
    closed: true
    stiffness: 0.5
    damping: 0.25
    gravity: [1, 2, 3]
    drag: 4
    wind: [5, 6, 7]
    thickness: 0.125
    colliders: b
    active: false
  tail: {chains: tail1}
  ghost: {chains: [[thigh, shin]], colliders: []})");
  using Chains = std::vector<std::vector<int>>;
  EXPECT_THAT(graph.garments[0],
              FieldsAre("skirt", Chains{{7, 8, 9}, {10, 11, 12}, {13, 14, 15}}, true, 0.5, 0.25,
                        Vec3(1, 2, 3), 4, Vec3(5, 6, 7), 0.125, ElementsAre(1), false));
  EXPECT_THAT(graph.garments[1],
              FieldsAre("tail", Chains{{17, 18, 19}}, false, 0.1F, 0.1F, Vec3(0, -9.81F, 0), 1,
                        Vec3(0), 0.02F, ElementsAre(0, 1), true));
  EXPECT_THAT(graph.garments[2].capsules, IsEmpty());
}

TEST_F(Body, RefusesWrongJointsAndCounts) {
  ExpectRefused(
      "",
      {{"sockets: {s: {joint: hed}}", "did you mean 'head'?", kNotFound},
       {"ik_chains:\n leg:\n - thigh\n - shin\n - fot", "did you mean 'foot'?", kNotFound},
       {"ik_chains: {leg: [thigh, shin, head]}", "'head' does not descend from 'shin'"},
       {"ik_chains: {leg: [thigh, thigh, foot]}", "does not descend"},
       {"colliders: {c: {joint: hps, radius: 1}}", "did you mean 'hips'?", kNotFound},
       {"colliders: {c: {joint: hips, to: hed, radius: 1}}", "did you mean 'head'?", kNotFound},
       {"sockets:" + Repeat(257, "\n s{0}: {{joint: head}}"), "257 sockets", kOverLimit},
       {"ik_chains:" + Repeat(17, "\n c{0}: [l0, l1, l2]"), "17 IK chains", kOverLimit},
       {"colliders:" + Repeat(65, "\n c{0}: {{joint: l0, radius: 1}}"), "65 colliders", kOverLimit},
       {"garments:" + Repeat(17, "\n g{0}: {{chains: l0}}"), "17 garments", kOverLimit}});
}

TEST_F(Body, RefusesGarmentsThatCannotHang) {
  ExpectRefused(
      "colliders: {torso: {joint: hips, radius: 1}}\ngarments:\n g: ",
      {{"{chains: tial0}", "did you mean 'tail0'?", kNotFound},
       {"{chains: head}", "'head' has 0 children"},
       {"{chains: chest}", "'chest' has 4 children"},
       {"{chains: [[l0, l2]]}", "'l2' is not a child of 'l0'"},
       {"{chains: [l0, tail0]}", "'tail0' has 4 joints and that from 'l0' has 3"},
       {"{chains: [l0, l0]}", "'l0' is already in a chain"},
       {"{chains: l0}\n h: {chains: l1}", "'l1' is already in a chain, on line 3"},
       {"{chains: spine}\n h: {chains: l0}", "cannot start at 'l0', which hangs from 'chest'"},
       {"{chains: [[tail2, tail3], [tail0, tail1]]}", "which hangs from 'tail1'"},
       {"{chains: l0, colliders: [toso]}", "did you mean 'torso'?", kNotFound},
       {"{chains: l0, colliders: [torso, torso]}", "listed twice"}});
  EXPECT_EQ(Compile("garments: {a: {chains: [[chest, head]]}, b: {chains: l0}}").garments.size(),
            2);
}

TEST_F(Body, GarmentsHaveAtMost512Joints) {
  SkeletonDefinition rig{"strands", {}};
  for (int i = 0; i < 514; ++i)
    rig.joints.push_back({fmt::format("j{}", i), i % 2 == 0 ? -1 : i - 1});
  hero = Must(Character::Create("strands", {Must(Skeleton::Create(rig))}));
  std::string yaml = "garments:\n g:\n  chains:";
  for (int i = 0; i < 512; i += 2) yaml += fmt::format("\n  - j{}", i);
  EXPECT_EQ(Compile(yaml).garments[0].chains.size(), 256);
  ExpectRefused(yaml, {{"\n  - j512", "limit of 512", kOverLimit}});
}

TEST_F(CharacterGraph, PointsAtAClipThatIsPutLater) {
  hero = Must(With("base: {clip: walk}"));
  const auto old = hero;
  Put(GraphClip("walk", 2));
  EXPECT_EQ(hero->graph().opening, Opening(Must(hero->Find("walk"))));
  EXPECT_NE(hero->graph().opening, old->graph().opening);
  EXPECT_EQ(hero->graph().hash, old->graph().hash);
  EXPECT_NE(hero->version(), old->version());
}

TEST_F(CharacterGraph, RefusesAClipThatWouldBreakIt) {
  hero = Must(With("layers: {a: {mode: additive, reference: {clip: walk, at: 1}}}"));
  EXPECT_TRUE(Fails(hero->WithClip(GraphClip("walk", 0.5)), ErrorCode::kInvalid,
                    "clip 'walk' would break the graph: g.yaml:1: "));
}

TEST_F(CharacterGraph, KeepsTheClipsThatItNames) {
  for (const std::string use :
       {"base: {clip: walk}", "layers: {a: {clip: walk}}", "machines: {m: {states: {a: walk}}}",
        "layers: {a: {mode: additive, reference: walk}}",
        "blend_spaces: {s: {parameters: x, samples: [{clip: walk, at: 0}]}}"}) {
    const auto with = Must(With("parameters: {x: float}\n" + use));
    EXPECT_TRUE(Fails(with->WithoutClip("walk"), ErrorCode::kWrongState, "'walk' at g.yaml:2"));
    EXPECT_EQ(Must(with->WithoutClip("idle"))->graph().hash, with->graph().hash);
    EXPECT_TRUE(Must(with->WithGraph(nullptr))->WithoutClip("walk"));
  }
}

TEST_F(CharacterGraph, WarningsFollowThoseOfTheFilesAndGoWithTheirGraph) {
  const auto graph = Must(character::ReadGraphDocument("g", "machines: {m: {states: {a: , b: }}}"));
  hero = Must(Character::Create("hero", {GraphRig(), {}, {"of a file"}, graph}));
  Put(GraphClip("walk"));
  EXPECT_THAT(hero->warnings(), ElementsAre("of a file", HasSubstr("state 'b'")));
  EXPECT_THAT(Warnings("base: {clip: walk}"), ElementsAre("of a file"));
}

TEST_F(CharacterGraph, AnEmptyOneLeavesTheVersionAlone) {
  for (const std::string_view yaml : {"", "version: 1", "layers: {}", "masks: {m: head}"}) {
    EXPECT_EQ(Compile(yaml).hash, 0);
    EXPECT_EQ(Must(With(yaml))->version(), hero->version());
  }
  const auto with = Must(With("parameters: {x: float}"));
  EXPECT_NE(with->version(), hero->version());
  EXPECT_EQ(Must(with->WithGraph(nullptr))->version(), hero->version());
}

TEST_F(CharacterGraph, TheHashFollowsMeaningAndNotLayout) {
  const auto other = Must(character::ReadGraphDocument(
      "other.yaml",
      "# Hello\nbase:\n  clip: 'walk'\nparameters:\n  x: {type: float, initial: 0.0}"));
  EXPECT_EQ(Must(hero->WithGraph(other))->version(),
            Must(With("{parameters: {x: float}, base: {clip: walk}}"))->version());

  std::set<uint64_t> hashes;
  for (const std::string_view yaml :
       {"parameters: {x: float, y: float}", "parameters: {y: float, x: float}",
        "parameters: {x: float, y: int}", "parameters: {xy: float}", "base: {clip: walk}",
        "base: {clip: idle}", "layers: {a: {clip: idle}}", "layers: {a: {mask: head}}",
        "{masks: {head: spine}, layers: {a: {mask: head}}}", "garments: {g: {chains: l0}}",
        "garments: {g: {chains: l0, drag: 2}}", "garments: {g: {chains: l0, thickness: 2}}"}) {
    EXPECT_TRUE(hashes.insert(Compile(yaml).hash).second) << yaml;
  }
}

}  // namespace
}  // namespace posed::test
