#include "engine/graph/hitbox.h"

#include <set>

#include "engine/demo/mannequin.h"
#include "engine/format/import.h"
#include "engine/graph/body_parts.h"
#include "engine/world/contact.h"
#include "tests/engine/graph/compile_fixture.h"
#include "tests/support/accad.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using Hitboxes = GraphDocument;

Shape AtRest(const Character& character, const Hitbox& hitbox) {
  return hitbox.Place(character.skeleton().rest_model()[hitbox.joint], {});
}

// "chest" rests at a height of 0, upside down and twice the size.
TEST_F(Hitboxes, HavePointsInTheirJointsSpaceAndSizesInModelSpace) {
  const auto character = Must(With(R"(hitboxes:
  ball: {joint: chest, at: [1, 0, 0], radius: 0.5, tags: [soft, core]}
  neck: {joint: chest, to: head, radius: 0.25}
  crate: {joint: chest, at: head, size: [1, 2, 3], rotation: [0, 0, 2, 0], tags: hard})"));
  const std::vector<Hitbox>& all = character->hitboxes().all;
  ASSERT_EQ(all.size(), 3);
  EXPECT_FALSE(character->hitboxes().fitted);
  EXPECT_THAT(all[0].tags, ElementsAre("core", "soft"));
  const auto ball = std::get<shape::Capsule>(AtRest(*character, all[0]));
  EXPECT_TRUE(Near(ball.from, {-2, 0, 0}) && ball.from == ball.to);
  EXPECT_NEAR(ball.radius, 0.5, 1e-6);
  EXPECT_TRUE(Near(std::get<shape::Capsule>(AtRest(*character, all[1])).to, {0, -2, 0}));
  const auto crate = std::get<shape::Box>(AtRest(*character, all[2]));
  EXPECT_TRUE(Near(crate.center, {0, -2, 0}));
  EXPECT_TRUE(Near(crate.half, {0.5, 1, 1.5}));
  EXPECT_TRUE(Near(Quat(crate.rotation), kNoRotation));
}

TEST_F(Hitboxes, AreScaledWithTheAssetAndChangeItsVersion) {
  const auto character = Must(With("hitboxes: {a: {joint: hips, at: [0, 2, 0], size: [2, 4, 6]}}"));
  const written::Hitbox half = Scaled(*character->graph_source(), 0.5F).hitboxes.at(0);
  EXPECT_EQ(half.size, Vec3(1, 2, 3));
  EXPECT_EQ(std::get<Vec3>(half.from), kAxisY);
  EXPECT_NE(character->version(), hero->version());
  EXPECT_NE(character->version(),
            Must(With("hitboxes: {a: {joint: hips, at: [0, 2, 0], size: [2, 4, 7]}}"))->version());
}

TEST_F(Hitboxes, AreRefusedWithALineAndACause) {
  ExpectRefused(
      "hitboxes:\n",
      {{"  a: {joint: hed, radius: 1}", "did you mean 'head'", kNotFound},
       {"  a: {joint: head}", "radius"},
       {"  a: {joint: head, radius: 0}", "above 0"},
       {"  a: {joint: head, radius: .nan}", "radius"},
       {"  a: {joint: head, size: [1, 0, 1]}", "above 0"},
       {"  a: {joint: head, size: [1, 1]}", "size"},
       {"  a: {joint: head, size: [1, 1, 1], radius: 1}", "is a box, which takes no 'radius'"},
       {"  a: {joint: head, size: [1, 1, 1], rotation: [0, 0, 0, 0]}", "all zeros"},
       {"  a: {joint: head, from: [0, 1, 0], radius: 1}", "is a sphere, which takes no 'from'"},
       {"  a: {joint: head, at: chest, to: chest, radius: 1}", "is a capsule"},
       {"  a: {joint: head, radius: 1, tag: x}", "did you mean 'tags'"},
       {"  a: {joint: head, radius: 1, tags: [x, x]}", "listed twice"},
       {"  a: {joint: head, radius: 1, tags: ['']}", "1 to"},
       {"  a: {joint: head, radius: 1, tags: [" + Repeat(17, "t{0},") + "]}", "16", kOverLimit},
       {Repeat(128, "  h{0}: {{joint: head, radius: 1}}\n") + "  a: {joint: head, radius: 1}",
        "128", kOverLimit}});
}

TEST(BodyParts, AreReadFromTheNamesOfCommonRigs) {
  using enum BodyPart;
  for (const auto& [name, part, side] : std::vector<std::tuple<std::string, BodyPart, std::string>>{
           {"mixamorig:LeftForeArm", kArm, "left"},
           {"mixamorig:HeadTop_End", kEnd, ""},
           {"RightHandThumb1", kFinger, "right"},
           {"DEF-shin.R", kLeg, "right"},
           {"Bip01 L Calf", kLeg, "left"},
           {"upperarm_twist_01_l", kHelper, "left"},
           {"handIK.r", kHelper, "right"},
           {"handslot.l", kHelper, "left"},
           {"rfemur", kLeg, ""},
           {"Armature", kRoot, ""},
           {"spine_03", kTorso, ""},
           {"", kUnknown, ""}}) {
    EXPECT_EQ(GuessRole(name).part, part) << name;
    EXPECT_EQ(GuessRole(name).side, side) << name;
  }
}

std::shared_ptr<const Character> Bare(SourceAsset asset) {
  return Must(Character::Create("bare", {std::move(asset.skeleton)}));
}

// The first tag of what a level ray at that height meets, coming from the front.
std::string Struck(const Character& character, double x, double y) {
  std::pair<double, std::string> first{INFINITY, "nothing"};
  for (const Hitbox& hitbox : character.hitboxes().all) {
    const auto distance = Cast({{x, y, 1000}}, -kAxisZ, AtRest(character, hitbox));
    if (distance) first = std::min(first, {*distance, hitbox.tags.at(0)});
  }
  return first.second;
}

void ExpectABody(const Character& character, size_t most) {
  EXPECT_TRUE(character.hitboxes().fitted);
  EXPECT_LE(character.hitboxes().all.size(), most);
  std::multiset<std::string> tags;
  for (const Hitbox& hitbox : character.hitboxes().all)
    tags.insert(hitbox.tags.begin(), hitbox.tags.end());
  EXPECT_EQ(tags.count("head"), 1);
  EXPECT_EQ(tags.count("foot"), 2);
  EXPECT_EQ(tags.count("leg"), 6);
  EXPECT_EQ(tags.count("body"), 0);
  EXPECT_EQ(tags.count("left"), tags.count("right"));
  EXPECT_THAT(tags, IsSupersetOf({"torso", "arm", "hand"}));
}

TEST(FittedHitboxes, CoverTheMannequinAndNotItsCape) {
  const auto mannequin = Bare(MakeMannequin());
  ExpectABody(*mannequin, 19);
  EXPECT_EQ(Struck(*mannequin, 0, 1.82), "nothing");
  EXPECT_EQ(Struck(*mannequin, 0, 1.65), "head");
  EXPECT_EQ(Struck(*mannequin, 0, 1.2), "torso");
  EXPECT_EQ(Struck(*mannequin, 0.09, 0.3), "left");
  EXPECT_EQ(Struck(*mannequin, 0, 0.3), "nothing");
  EXPECT_EQ(Struck(*mannequin, 0.3, 1.2), "nothing");
}

std::shared_ptr<const Character> BareFile(std::string_view path) {
  return Bare(Must(Import(Must(ReadFileSet(CorpusPath(path))))));
}

// In its joint's space.
shape::Capsule HeadOf(const Character& character) {
  for (const Hitbox& hitbox : character.hitboxes().all) {
    if (hitbox.tags.at(0) == "head") return std::get<shape::Capsule>(hitbox.shape);
  }
  throw std::runtime_error("it has no head");
}

TEST(FittedHitboxes, CoverRealRigsInAnyUnit) {
  POSED_NEEDS_CORPUS();
  const auto quaternius = BareFile(kQuaternius);
  ExpectABody(*quaternius, 20);
  EXPECT_EQ(Struck(*quaternius, 0, 1.7), "head");
  const auto knight = BareFile("characters/kaykit/Knight.glb");
  ExpectABody(*knight, 18);
  EXPECT_EQ(Struck(*knight, 0.3, 1.7), "head");
  const auto metres = Bare(ImportAccad());
  const auto centimetres = BareFile("mocap/accad-male1/Male1_A1_Stand.bvh");
  ExpectABody(*metres, 20);
  ExpectABody(*centimetres, 20);
  const auto radius = [](const Character& of) {
    return std::get<shape::Capsule>(of.hitboxes().all.at(0).shape).radius;
  };
  EXPECT_NEAR(radius(*metres), 0.15, 0.03);
  EXPECT_NEAR(radius(*centimetres), 100 * radius(*metres), 0.1);
}

// Its hip joints are 24 cm apart, and its neck starts in the middle of its chest.
TEST(FittedHitboxes, GiveACmuSubjectAChestAndAPersonsHead) {
  POSED_NEEDS_CORPUS();
  constexpr double kMetres = 0.0254 / 0.45;
  const auto subject = BareFile("bvh/cmu_12_01_walk.bvh");
  ExpectABody(*subject, 22);
  EXPECT_NEAR(HeadOf(*subject).radius * kMetres, 0.11, 0.02);
  EXPECT_EQ(Struck(*subject, 0, 4.2), "torso");
  ExpectABody(*BareFile("bvh/cmu_131_01_metres.bvh"), 22);
}

// They rest bent at the waist. The directions are those of the End Sites, which are not imported.
TEST(FittedHitboxes, PutAHeadBeyondItsNeckWhateverTheRestPose) {
  POSED_NEEDS_CORPUS();
  const auto off_by = [](std::string_view path, DVec3 crown) {
    return glm::distance(glm::normalize(HeadOf(*BareFile(path)).from), glm::normalize(crown));
  };
  EXPECT_LT(off_by("mocap/accad-male1/Male1_A1_Stand.bvh", {16.4, 0.71, 2.74}), 0.3);
  EXPECT_LT(off_by("bvh/rokoko_jesse_dance.bvh", {1, 0, 0}), 1e-3);
}

// Its mesh has a head from 1.19 to 1.45 m.
TEST(FittedHitboxes, TakeTheLastNeckJointForAHeadIfNoneIsNamed) {
  POSED_NEEDS_CORPUS();
  EXPECT_EQ(Struck(*BareFile("gltf/khronos/RiggedFigure/RiggedFigure.gltf"), 0, 1.3), "head");
}

TEST_F(Hitboxes, AreFittedToBonesWithNoKnownNamesButNotToGarments) {
  const auto fitted = [](const Character& character) {
    std::set<std::string> names;
    for (const Hitbox& hitbox : character.hitboxes().all) names.insert(hitbox.name);
    return names;
  };
  EXPECT_THAT(fitted(*hero), IsSupersetOf({"head", "tail0", "tail2"}));
  EXPECT_FALSE(fitted(*Must(With("garments: {tail: {chains: tail0}}"))).contains("tail2"));

  SkeletonDefinition worm{"worm", {}};
  for (int i = 0; i < 300; ++i) worm.joints.push_back({"", i - 1, {kAxisZ}});
  EXPECT_EQ(fitted(*Bare({Must(Skeleton::Create(worm))})).size(), HitboxSet::kMaxHitboxes);
  worm.joints.resize(1);
  EXPECT_TRUE(fitted(*Bare({Must(Skeleton::Create(worm))})).empty());
}

}  // namespace
}  // namespace posed::test
