#include "engine/graph/motion_set.h"
#include "engine/pose/evaluator.h"
#include "tests/engine/graph/compile_fixture.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using MotionSetDocument = GraphDocument;

std::vector<std::string> ClipNames(const MotionSet& set) {
  std::vector<std::string> names;
  for (const matching::Stretch& clip : set.database->clips())
    names.push_back(clip.animation()->name());
  return names;
}

TEST_F(MotionSetDocument, TakesClipsByPatternWithTrimsTagsAndARate) {
  const Graph graph = Compile(R"(motion_sets:
  all:
    rate: 10
    future: [0.5]
    feet: {only: foot}
    clips:
      - {clip: "*l*", tags: [a, b], loop: true}
      - {clip: attack, trim: {from: 0.2, to: frame 15}, tags: b})");
  const MotionSet& set = *graph.motion_sets[0];
  EXPECT_THAT(ClipNames(set), ElementsAre("idle", "walk", "attack"));  // Not the additive "lean".
  EXPECT_EQ(set.database->frame_count(), 10 + 10 + 4);
  EXPECT_EQ(set.database->features(0).size(), 3 * 3 + 2 * 2);
  EXPECT_THAT(set.tags, ElementsAre("a", "b"));
  EXPECT_EQ(set.database->clips()[0].tags(), 3U);
  EXPECT_EQ(set.database->clips()[2].tags(), 2U);
  EXPECT_EQ(set.database->clips()[2].begin(), kSecond / 5);
}

TEST_F(MotionSetDocument, DefaultFeaturesAreTheFeetAndTheJointWhereTheyMeet) {
  const Graph graph = Compile("motion_sets: {s: {clips: walk, feet: {a: [l1, l2], b: r2}}}");
  const auto groups = graph.motion_sets[0]->database->groups();
  EXPECT_THAT(groups[0].joints, ElementsAre(8, 15));
  EXPECT_THAT(groups[2].joints, ElementsAre(2));
}

TEST_F(MotionSetDocument, AMirrorAddsImagesAndSwapsTheirWords) {
  Put(GraphClip("sway", 1, {{0.5, "left"}}));
  const Graph graph = Compile(R"(motion_sets:
  s:
    clips: [{clip: sway, tags: [left, calm]}, {clip: idle, mirror: false}]
    mirror: {joints: {"l*": "r*"}, words: {left: right}}
    features: {head: {positions: head}})");
  const MotionSet& set = *graph.motion_sets[0];
  EXPECT_THAT(ClipNames(set), ElementsAre("sway", "idle", "sway.mirrored"));
  const matching::Stretch& image = set.database->clips()[2];
  EXPECT_EQ(image.animation()->source().events.at(0).payload, Payload("right"));
  const auto head = [&](const matching::Stretch& clip) {
    return SamplePose(hero->skeleton(), clip.animation()->baked(), kSecond).model[3].origin;
  };
  EXPECT_TRUE(Near(head(image), head(set.database->clips()[0]) * Vec3(-1, 1, 1), 1e-2));
  const matching::Constraint filter = Must(set.Resolve({.tags = {"right", "calm", "mirrored"}}));
  EXPECT_TRUE(filter.Allows({2, image.tags()}));
  EXPECT_FALSE(filter.Allows({0, set.database->clips()[0].tags()}));
}

TEST_F(MotionSetDocument, IsRebuiltOnlyWhenOneOfItsOwnClipsChanges) {
  hero = Must(With("motion_sets: {s: {clips: [idle, \"w*\"], feet: {f: foot}}}"));
  const auto database = hero->graph().motion_sets[0]->database;
  Put(GraphClip("other"));
  EXPECT_EQ(hero->graph().motion_sets[0]->database, database);
  Put(GraphClip("wade"));
  EXPECT_THAT(ClipNames(*hero->graph().motion_sets[0]), ElementsAre("idle", "wade", "walk"));
  hero = Must(hero->WithoutClip("walk"));
  EXPECT_THAT(ClipNames(*hero->graph().motion_sets[0]), ElementsAre("idle", "wade"));
  EXPECT_TRUE(Fails(hero->WithoutClip("wade"), ErrorCode::kInvalid, "no clip matches 'w*'"));
  EXPECT_TRUE(Fails(hero->WithoutClip("idle"), ErrorCode::kWrongState, "g.yaml:1"));
}

TEST_F(MotionSetDocument, ReportsProgressUpToTheWhole) {
  std::vector<double> parts;
  const auto source = Must(character::ReadGraphDocument(
      "g.yaml", "motion_sets: {s: {clips: \"*\", feet: {f: foot}, mirror: {joints: {l*: r*}}}}"));
  Must(hero->WithGraph(source, [&](std::string_view task, double part) {
    EXPECT_EQ(task, "motion set 's'");
    parts.push_back(part);
  }));
  EXPECT_EQ(parts.size(), 3 + 6 + 1);  // Each image, each clip's features, and the index.
  EXPECT_TRUE(std::ranges::is_sorted(parts));
  EXPECT_EQ(parts.back(), 1);
}

TEST_F(MotionSetDocument, WarnsIfNothingInItTravels) {
  EXPECT_THAT(Warnings("motion_sets: {s: {clips: walk, feet: {f: foot}}}"),
              ElementsAre(HasSubstr("no clip of motion set 's' has root motion")));
}

TEST_F(MotionSetDocument, RefusesWhatCannotBeMatchedWithItsLine) {
  Clip alien = GraphClip("alien");
  alien.tracks[0].target = TargetOf(*Must(Skeleton::Create({"other", {{"antenna"}}})), 0);
  Put(alien);
  ExpectRefused("motion_sets:\n",
                {{"  s: {feet: {f: foot}}", "has no clips"},
                 {"  s: {clips: [], feet: {f: foot}}", "has no clips"},
                 {"  s: {clips: walk}", "needs 'feet' or 'features'"},
                 {"  s: {clips: walk, feet: {f: foot}, future: [1, 0.5]}", "must be after"}});
  ExpectRefused(
      "motion_sets:\n  s:\n    feet: {f: foot}\n    clips:\n    - walk\n",
      {{"    - wolk", "did you mean 'walk'", kNotFound},
       {"    - x*", "no clip matches 'x*'"},
       {"    - lean", "additive"},
       {"    - alien", "made on another skeleton"},
       {"    - {clip: walk, trim: {from: 0.8, to: 0.2}}", "not a range", ErrorCode::kOutOfRange},
       {"    - {clip: walk, tags: [" + Repeat(65, "t{0},") + "]}", "64", kOverLimit},
       {"    features: {f: {positions: hed}}", "did you mean 'head'", kNotFound},
       {"    features: {f: {weight: 2}}", "needs one of"},
       {"    features: {f: {future: facings, weight: -1}}", "from 0 to 1000"},
       {"    mirror: {joints: {l0: r9}}", "'r9'", kNotFound},
       {"    mirror: {joints: {l0: r0}}", "pair it too"},
       {"    mirror: {joints: {x*: r*}}", "no joint matches"},
       {"    mirror: {joints: {l*: r0}}", "one '*'"},
       {"    lock_feet: true", "needs a foot with a 'chain'"},
       {"    rate: 0", "from 1 to 240"},
       {"    search: {interval: 0}", "from 0.001"},
       {"layers: {top: {motion_set: s}}", "only the base"},
       {"machines: {m: {states: {a: {motion_set: s}}}}\nlayers: {top: {machine: m}}",
        "only the base"},
       {"base: {motion_set: t}", "no motion set 't'", kNotFound}});
  Put(GraphClip("long", 3000));
  ExpectRefused("motion_sets:\n", {{"  s: {clips: [long, long], rate: 240, feet: {f: foot}}",
                                    "1440000 frames", kOverLimit}});
  ExpectRefused("ik_chains: {leg: [thigh, shin, foot]}\nmotion_sets:\n  s:\n    clips: walk\n",
                {{"    feet: {f: {joints: foot, chain: arm}}", "no IK chain 'arm'", kNotFound},
                 {"    feet: {f: {joints: head, chain: leg}}", "cannot hold 'head' still"}});
}

}  // namespace
}  // namespace posed::test
