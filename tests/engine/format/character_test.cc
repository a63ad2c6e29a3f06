#include "engine/format/character.h"

#include <cmath>
#include <numbers>

#include <gmock/gmock.h>

#include "engine/asset/actor_binding.h"
#include "engine/format/character_components.h"
#include "engine/format/glob.h"
#include "tests/engine/format/character_fixture.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;
using Kind = RootMotionSource::Kind;

std::vector<std::string> Names(const SourceAsset& asset) {
  std::vector<std::string> names;
  for (const Clip& clip : asset.clips) names.push_back(clip.name);
  return names;
}

const Track& TrackOf(const Clip& clip, Channel channel) {
  const auto found = std::ranges::find(clip.tracks, channel, &Track::channel);
  if (found == clip.tracks.end()) throw std::runtime_error("no such track");
  return *found;
}

Vec3 Place(const Clip& clip, double seconds) {
  return SampleVector(TrackOf(clip, Channel::kTranslation), seconds);
}

double Degrees(const Clip& clip, double seconds, int axis = 2) {
  const Quat turn = SampleRotation(TrackOf(clip, Channel::kRotation), seconds);
  return std::atan2(turn[axis], turn.w) * 360 / std::numbers::pi;
}

size_t CountUnbound(const SourceAsset& asset) {
  size_t count = 0;
  for (const Clip& clip : asset.clips) {
    count += Must(BindToActor(*asset.skeleton, std::make_shared<Clip>(clip))).dropped().size();
  }
  return count;
}

std::string ManualExample(int index) {
  const std::string manual = ReadFile(POSED_DOCS "/character.md");
  size_t start = 0;
  for (int i = 0; i <= index; ++i) start = manual.find("```yaml\n", start) + 8;
  return manual.substr(start, manual.find("```", start) - start);
}

TEST_F(CharacterFile, TheManualsExampleLoads) {
  const SourceAsset asset = Must(Load(ManualExample(0)));
  ASSERT_THAT(Names(asset), ElementsAre("run", "walk", "idle", "attack", "breathe", "flicker"));
  EXPECT_EQ(CountUnbound(asset), 0);
  EXPECT_EQ(asset.skeleton->path(2), "hips/spine/lantern");
  const Clip& walk = asset.clips[1];
  EXPECT_EQ(walk.duration, 0.5);
  EXPECT_EQ(walk.loop, Loop::kRepeat);
  EXPECT_EQ(walk.root_motion, (RootMotionSource{Kind::kProjected, "hips", 0.3}));
  EXPECT_EQ(Place(walk, 0), Vec3(0, 1, 0.1F));
  EXPECT_THAT(walk.events, ElementsAre(ClipEvent{0, "footstep"}, ClipEvent{0.25, "footstep"}));
  EXPECT_EQ(asset.clips[2].root_motion.kind, Kind::kNone);
  EXPECT_THAT(asset.clips[3].events, ElementsAre(ClipEvent{0.25, "hit", 0.75}));
  EXPECT_TRUE(asset.clips[4].additive);
}

TEST_F(CharacterFile, APropNeedsNoModel) {
  const SourceAsset asset = Must(Load(ManualExample(1)));
  EXPECT_EQ(asset.skeleton->path(1), "frame/door");
  EXPECT_THAT(Names(asset), ElementsAre("open"));
  EXPECT_EQ(CountUnbound(asset), 0);
}

TEST_F(CharacterFile, ABuiltInComponentHasItsIdByName) {
  const SourceAsset asset =
      Must(Load("nodes: {lamp: }\ncomponents: {lamp: {spot_light: {fields: {enabled: bool}}}}"));
  EXPECT_EQ(asset.skeleton->fields()[0].component_id, 4294967290U);
}

TEST_F(CharacterFile, NodesHaveARestPoseAndMayShareAName) {
  const SourceAsset asset = Must(Load(R"(nodes:
  a: {translation: [1, 2, 3], rotation: [0, 2, 0, 0], scale: [4, 5, 6]}
  b:
  a/grip:
  b/grip:)"));
  EXPECT_EQ(asset.skeleton->joints()[0].rest,
            (Transform{{1, 2, 3}, QuatXyzw(0, 1, 0, 0), {4, 5, 6}}));
  EXPECT_THAT(asset.skeleton->definition().joints[3].parent, 1);
}

TEST_F(CharacterFile, WithoutClipsItTakesAllOfTheSkeletonsFile) {
  EXPECT_THAT(Names(Must(Load("skeleton: models/box.gltf"))), ElementsAre("slide", "back"));
  EXPECT_THAT(Names(Must(Load("skeleton: models/box.gltf\nclips: {}"))), ElementsAre());
  EXPECT_THAT(Names(Must(Load("skeleton: hero.bvh\nclip_files: '*.bvh'"))), ElementsAre("hero"));
}

TEST_F(CharacterFile, ChoosesAndRenamesClips) {
  const SourceAsset asset = Must(Load(R"(skeleton: hero.bvh
clip_files: [{file: models/box.gltf, name: "{file}.{clip}", loop: true, scale: 2}]
clips:
  hero:
  a: hero
  b: mocap/run.bvh
  back: models/box.gltf
  c: {file: models/box.gltf, clip: slide}
  d: {clip: box.back, loop: false})"));
  ASSERT_THAT(Names(asset),
              ElementsAre("box.slide", "box.back", "hero", "a", "b", "back", "c", "d"));
  EXPECT_EQ(Place(asset.clips[5], 0).x, 3);
  EXPECT_EQ(Place(asset.clips[6], 0).x, 1);
  EXPECT_EQ(Place(asset.clips[7], 0).x, 6);
  EXPECT_EQ(asset.clips[1].loop, Loop::kRepeat);
  EXPECT_EQ(asset.clips[7].loop, Loop::kOnce);
  EXPECT_EQ(asset.clips[2].loop, std::nullopt);
}

TEST_F(CharacterFile, GathersEachFileAndBufferOnce) {
  folder.Write("mocap/deep/JUMP.BVH", Bvh());
  folder.Write("mocap/.hidden.bvh", "");
  folder.Write("mocap/notes.txt", "");
  const FileSet set = Must(Gather(R"(skeleton: .\Models\BOX.gltf
clip_files: [mocap/**/*, models/box.gltf])"));
  EXPECT_THAT(set.files,
              ElementsAre(Key("c.yaml"), Key("mocap/deep/JUMP.BVH"), Key("mocap/run.bvh"),
                          Key("mocap/walk.bvh"), Key("models/box.gltf"), Key("models/keys.bin")));
  EXPECT_THAT(Names(Must(Import(set))), ElementsAre("JUMP", "run", "walk", "slide", "back"));
}

TEST_F(CharacterFile, WarnsOnceForAFileThatIsNamedTwice) {
  folder.Write("odd.bvh", Bvh() + "0 0 0 0\n");
  EXPECT_THAT(Must(Load("skeleton: odd.bvh\nclips: {a: odd.bvh, b: ./ODD.bvh}")).warnings,
              ElementsAre(::testing::StartsWith("c.yaml: odd.bvh: ")));
}

TEST_F(CharacterFile, PathsStartAtItsOwnFolderInAnUpload) {
  FileSet set{"a/c.yml", {{"a/c.yml", "skeleton: hero.bvh"}, {"hero.bvh", Bvh()}}};
  EXPECT_TRUE(Fails(Import(set), ErrorCode::kNotFound, "a/c.yml:1: there is no file 'hero.bvh'"));
  set.files["a/hero.bvh"] = Bvh();
  EXPECT_EQ(Must(Import(set, {.scale = 2})).skeleton->joints()[1].rest.translation.z, 40);
}

TEST_F(CharacterFile, ConvertsUnitAndAxesForEachFile) {
  const SourceAsset asset = Must(Load(R"(skeleton: {file: hero.bvh, scale: 0.5, up: z}
clips: {hero: , other: {clip: hero, scale: 1, up: +y, forward: +x}})"));
  EXPECT_EQ(asset.skeleton->joints()[1].rest.translation, Vec3(0, 10, 0));
  EXPECT_EQ(Place(asset.clips[0], 1), Vec3(0, 50, 20));
  EXPECT_NEAR(Degrees(asset.clips[0], 1, 1), 50, 1e-4);
  EXPECT_EQ(Place(asset.clips[1], 1), Vec3(-100, -40, 0));
}

TEST_F(CharacterFile, ReadsEveryFormOfRootMotion) {
  EXPECT_EQ(ClipWith("").root_motion.kind, Kind::kAuto);
  EXPECT_EQ(ClipWith("root_motion: auto").root_motion.kind, Kind::kAuto);
  EXPECT_EQ(ClipWith("root_motion: false").root_motion.kind, Kind::kNone);
  EXPECT_EQ(ClipWith("root_motion: spine").root_motion,
            (RootMotionSource{Kind::kJoint, "hips/spine"}));
  EXPECT_EQ(ClipWith("root_motion: {joint: hips, forward: -x}").root_motion,
            (RootMotionSource{Kind::kJoint, "hips", 0.25, -kAxisX}));
  EXPECT_EQ(ClipWith("root_motion: {project: hips, smoothing: 0, forward: [0, 2, 0]}").root_motion,
            (RootMotionSource{Kind::kProjected, "hips", 0, kAxisY}));
}

TEST_F(CharacterFile, EventsAreTimedInTheTrimmedClipAndFollowTheFilesOwn) {
  const Clip clip = Must(Load(R"(nodes: {a: }
clips:
  open:
    file: open.anim
    trim: {from: 0.25}
    windows: {payload: -1}
    markers: [{at: [end, 0.25], payload: 7}, {at: 0.7504, payload: "7"}])"))
                        .clips.at(0);
  EXPECT_THAT(clip.events,
              ElementsAre(ClipEvent{0, -1, 0.75}, ClipEvent{0.25, "own"}, ClipEvent{0.25, 7},
                          ClipEvent{0.75, 7}, ClipEvent{0.75, "7"}));
}

TEST_F(CharacterFile, TrimmingASteppedFieldHoldsItsKey) {
  const Clip clip = Must(Load(R"(skeleton: hero.bvh
nodes: {spine/lantern: }
components: {lantern: {light: {fields: {intensity: {type: float, stepped: true}}}}}
clips: {a: {file: flicker.anim, trim: {from: 0.5}}})"))
                        .clips.at(0);
  EXPECT_THAT(clip.tracks.at(0).values, ElementsAre(1, 3));
}

TEST_F(CharacterFile, ReadsEveryAdditiveReference) {
  EXPECT_FALSE(ClipWith("additive: false").additive);
  EXPECT_EQ(Place(ClipWith("additive: rest"), 1), Vec3(0, -40, 10));
  EXPECT_EQ(Place(ClipWith("additive: true"), 1), Vec3(0, -40, 10));
  EXPECT_EQ(Place(ClipWith("additive: deltas"), 1), Vec3(0, -40, 100));
  EXPECT_NEAR(Degrees(ClipWith("additive: {at: frame 1}"), 1), 30, 1e-4);
  const SourceAsset asset = Must(Load(R"(skeleton: models/box.gltf
clips:
  a: {clip: slide, additive: {clip: back}}
  b: {clip: slide, additive: {clip: a, at: end}})"));
  EXPECT_EQ(Place(asset.clips[0], 0).x, -2);
  EXPECT_EQ(Place(asset.clips[0], 1).x, 2);
  EXPECT_EQ(Place(asset.clips[1], 0).x, -2);
}

TEST_F(CharacterFile, AnAdditiveClipDiffersFromTheRestPoseOfItsOwnFile) {
  const SourceAsset asset = Must(Load(R"(skeleton: models/box.gltf
maps: {m: {joints: {"mixamorig:Hips": hips}}}
clips:
  slide:
  a: {file: mocap/run.bvh, map: m, additive: rest}
  b: {file: mocap/run.bvh, map: m, additive: {clip: slide, at: 0}})"));
  EXPECT_EQ(Place(asset.clips[1], 0), Vec3(0, 0, 10));
  EXPECT_THAT(asset.clips[1].map, ElementsAre(MapEntry{"mixamorig:Hips", "hips"}));
  EXPECT_EQ(Place(asset.clips[2], 0), Vec3(-1, 0, 100));
}

TEST_F(CharacterFile, MapsByPrefixNamePathAndHash) {
  folder.Write("rig.bvh", Bvh("rig:hips", "rig:spine"));
  const SourceAsset asset = Must(Load(R"(skeleton: hero.bvh
clips:
  a: {file: rig.bvh, map: {strip_prefix: "rig:"}}
  b: {file: rig.bvh, map: {joints: {"rig:hips/rig:spine": [hips, .]}}}
  c: {file: open.anim, map: {joints: {frame/door: spine}}})"));
  EXPECT_THAT(asset.clips[0].map, ElementsAre(MapEntry{"rig:hips", "hips"},
                                              MapEntry{"rig:hips/rig:spine", "hips/spine"}));
  EXPECT_THAT(asset.clips[1].map, ElementsAre(MapEntry{"rig:hips/rig:spine", "hips"},
                                              MapEntry{"rig:hips/rig:spine", "."}));
  const std::string hash = ToString(asset.clips[2].tracks[0].target);
  EXPECT_THAT(asset.clips[2].map, ElementsAre(MapEntry{hash, "hips/spine"}));
  EXPECT_THAT(Must(Load(fmt::format(R"(skeleton: models/box.gltf
clips: {{c: {{file: open.anim, map: {{joints: {{{}: {{to: hips, first_curve: 1}}}}}}}}}})",
                                    hash)))
                  .clips[0]
                  .map,
              ElementsAre(MapEntry{hash, "hips", 1}));
}

TEST_F(CharacterFile, AGroupsMapMayNameAJointThatOnlySomeFilesHave) {
  const SourceAsset asset = Must(Load(R"(skeleton: hero.bvh
clip_files: {file: "**/*.bvh", map: {joints: {"mixamorig:Hips": hips, "mixamorig:Spine": spine}}})"));
  EXPECT_THAT(Names(asset), ElementsAre("hero", "run", "walk"));
  EXPECT_EQ(CountUnbound(asset), 0);
}

TEST_F(CharacterFile, DeclaresFieldsOfEveryType) {
  const SourceAsset asset = Must(Load(R"(nodes: {a: }
components:
  .:
    lamp: {fields: {plain: quat}}
  a:
    lamp:
      id: 4294967291
      fields:
        b: {type: bool, initial: true, editable: false}
        i: {type: i32, initial: -3, stepped: true}
        u: {type: u32, initial: 4294967295}
        big: {type: u64, initial: 18446744073709551615}
        e: {type: enum, initial: -5000000000}
        c: {type: color, initial: 0xff000080}
        f: {type: float, initial: 2}
        v2: {type: vec2, initial: [1, 2]}
        v3: {type: vec3, initial: [1, 2, 3]}
        v4: {type: vec4, initial: [1, 2, 3, 4]}
        q: {type: quat, initial: [1, 0, 0, 0]}
        s: {type: string, initial: 12})"));
  const std::span<const Field> fields = asset.skeleton->fields();
  std::vector<std::string> values;
  for (const Field& field : fields) {
    EXPECT_EQ(field.component_id, 4294967291);
    EXPECT_EQ(field.node, field.name == "plain" ? kActorNode : 0);
    EXPECT_EQ(field.editable, field.name != "b");
    EXPECT_EQ(field.stepped, field.name == "i");
    values.push_back(ToString(field.initial));
  }
  EXPECT_THAT(values, ElementsAre("(0, 0, 0, 1)", "true", "-3", "4294967295",
                                  "18446744073709551615", "-5000000000", "0xff000080", "2",
                                  "(1, 2)", "(1, 2, 3)", "(1, 2, 3, 4)", "(1, 0, 0, 0)", "'12'"));
}

TEST(CharacterComponents, MergeWithThoseOfTheSkeletonsFile) {
  const Value one = Value::Integer(ValueType::kI32, 1);
  const auto skeleton = Must(
      Skeleton::Create({.name = "s", .joints = {{"a"}}, .fields = {{0, "lamp", "level", one, 9}}}));
  const auto merge = [&](std::string_view lamp) {
    const std::string text = fmt::format("a:\n  lamp: {}", lamp);
    return character::ReadComponents(Must(format::Yaml::Parse("c", text)), *skeleton);
  };
  const std::vector<Field> fields = Must(merge("{fields: {level: {stepped: true}, lit: bool}}"));
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(fields[0].initial, one);
  EXPECT_TRUE(fields[0].stepped);
  EXPECT_EQ(fields[1].component_id, 9);
  EXPECT_TRUE(Fails(merge("{fields: {level: float}}"), ErrorCode::kInvalid, "c:2:", "i32"));
  EXPECT_TRUE(Fails(merge("{id: 8, fields: {}}"), ErrorCode::kInvalid, "c:2:", "the id 9"));
}

TEST_F(CharacterFile, TellsAScriptFromABrokenCharacter) {
  EXPECT_TRUE(character::IsOtherYaml(Must(Gather("version: 7\nsteps: []"))));
  EXPECT_TRUE(character::IsOtherYaml(Must(Gather("- a"))));
  EXPECT_FALSE(character::IsOtherYaml(Must(Gather("skelton: hero.bvh"))));
  EXPECT_FALSE(character::IsOtherYaml(Must(Gather("skeleton: ["))));
}

TEST(Glob, MatchesNamesAndFolders) {
  using format::MatchesGlob;
  EXPECT_TRUE(MatchesGlob("a/*_?.bvh", "A/x_y_é.BVH"));
  EXPECT_TRUE(MatchesGlob("**/x", "x"));
  EXPECT_TRUE(MatchesGlob("a/**", "a/b/c"));
  EXPECT_FALSE(MatchesGlob("*.bvh", "a/b.bvh"));
  EXPECT_FALSE(MatchesGlob("**/*", "a/.b/c"));
  EXPECT_FALSE(MatchesGlob("*a*a*a*a*a*a*a*a*a*a*b", std::string(200, 'a')));
}

}  // namespace
}  // namespace posed::test
