#include "engine/format/export.h"

#include <filesystem>
#include <random>
#include <sstream>

#include "tests/engine/format/samples.h"
#include "tests/engine/format/tml_checker.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/oracle.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

SourceAsset OnStick(std::vector<Track> tracks) {
  return {Stick(), {MakeClip("a", std::move(tracks))}};
}

SourceAsset Through(const std::string& name, const SourceAsset& asset) {
  const std::string bytes = Must(Export(asset, name)).bytes;
  if (name.ends_with(".anim")) {
    EXPECT_TRUE(LdkAccepts(bytes));
  }
  SourceAsset read = Must(ImportBytes(name, bytes));
  EXPECT_THAT(read.warnings, IsEmpty());
  if (name.ends_with(".anim")) read.skeleton = asset.skeleton;
  return read;
}

// The farthest that a joint, or with `axes` a point near it, lies from where it should, as a part
// of the rig's size. Joints are matched by path.
double Distance(const SourceAsset& want, const SourceAsset& got, double seconds, bool axes) {
  const auto model = [seconds](const SourceAsset& asset) {
    return oracle::ToModel(*asset.skeleton,
                           oracle::Sample(*asset.skeleton, asset.clips.at(0), seconds));
  };
  const std::vector<glm::dmat4> wanted = model(want), gotten = model(got);
  const double size = RigSize(want.skeleton->rest_model());
  double worst = 0;
  for (int joint = 0; joint < got.skeleton->joint_count(); ++joint) {
    const glm::dmat4 error =
        wanted[Must(want.skeleton->Find(got.skeleton->path(joint)))] - gotten[joint];
    worst = std::max(worst, glm::length(error[3]) / size);
    for (int i = 0; axes && i < 3; ++i) worst = std::max(worst, 0.05 * glm::length(error[i]));
  }
  return worst;
}

// Takes the asset's one clip through each format, and from each through the others. BVH is exact
// only on its frames, and keeps only positions of a rig that is scaled.
void ExpectRoundTrips(const SourceAsset& asset, bool scaled) {
  const SourceAsset glb = Through("a.glb", asset);
  const SourceAsset tml = Through("a.gltf", Through("a.anim", glb));
  const SourceAsset bvh = Through("a.bvh", tml);
  const SourceAsset again = Through("a.bvh", Through("a.glb", Through("a.anim", bvh)));
  const double duration = asset.clips[0].duration;
  const bool rekeyed = std::ranges::count(asset.clips[0].tracks, Interpolation::kNormalized,
                                          &Track::interpolation) > 0;
  const Clip& framed = bvh.clips.at(0);
  EXPECT_NEAR(framed.duration, duration, duration == 0 ? 0.04 : 1e-3);
  for (const double part : {0.0, 0.137, 0.5371, 0.813, 1.0}) {
    const double seconds = part * duration;
    SCOPED_TRACE(seconds);
    EXPECT_LE(Distance(asset, glb, seconds, true), rekeyed ? 1e-3 : 1e-5);
    EXPECT_LE(Distance(asset, tml, seconds, true), 1e-3);
    const double frame = std::round(seconds * framed.frame_rate) / framed.frame_rate;
    EXPECT_LE(Distance(tml, bvh, frame, !scaled), 2e-5);
    EXPECT_LE(Distance(bvh, again, part == 1 ? framed.duration : 0, true), 1e-4);
  }
}

TEST(Export, RandomClipsKeepTheirPosesInEveryFormat) {
  std::mt19937 random(3);
  for (const bool scaled : {false, true}) {
    const SourceAsset asset = RandomAsset(random, 12, 6, scaled);
    for (const Clip& clip : asset.clips) {
      SCOPED_TRACE(clip.name);
      ExpectRoundTrips({asset.skeleton, {clip}}, scaled);
    }
  }
}

TEST(Export, RealFilesKeepTheirPosesInEveryFormat) {
  POSED_NEEDS_CORPUS();
  int tried = 0;
  for (const std::filesystem::path& file :
       std::filesystem::recursive_directory_iterator(CorpusPath())) {
    if (!IsImportable(file) || file.extension() == ".anim") continue;
    if (std::filesystem::file_size(file) > 500'000 && file.extension() == ".bvh")
      continue;  // Slow.
    SCOPED_TRACE(file);
    SourceAsset asset = Must(Import(Must(ReadFileSet(file))));
    const Skeleton& skeleton = *asset.skeleton;
    const SourceAsset whole = Through("a.glb", asset);
    EXPECT_EQ(whole.clips.size(), asset.clips.size());
    EXPECT_EQ(whole.skeleton->joint_count(), skeleton.joint_count());
    EXPECT_EQ(whole.skeleton->curve_count(), skeleton.curve_count());
    EXPECT_EQ(whole.skeleton->fields().size(), skeleton.fields().size());
    // TML cannot tell unnamed joints, or siblings of one name, apart.
    const auto addressable = [&](int joint) {
      return skeleton.Resolve(skeleton.path_hash(joint)) == joint;
    };
    if (asset.clips.empty() || CountNumbers(asset.clips[0]) > 30'000 ||
        !std::ranges::all_of(skeleton.order(), addressable)) {
      continue;
    }
    asset.clips.resize(1);
    ExpectRoundTrips(asset, true);
    ++tried;
  }
  EXPECT_GT(tried, 10);
}

TEST(Export, TheExtensionGivesTheFormat) {
  const SourceAsset asset = OnStick({});
  EXPECT_TRUE(Must(Export(asset, "a.b.GLB")).bytes.starts_with("glTF"));
  EXPECT_TRUE(Fails(Export(asset, "a.fbx"), ErrorCode::kInvalid, "a.fbx: the name must end in"));
}

TEST(Export, BvhAndTmlHoldOneClip) {
  const SourceAsset asset{Stick(), {{.name = "walk"}, {.name = "run"}}};
  EXPECT_THAT(Must(Export(asset, "a.glb")).clips, ElementsAre("walk", "run"));
  for (const char* name : {"a.bvh", "a.anim"}) {
    EXPECT_TRUE(Fails(Export(asset, name), ErrorCode::kInvalid, "one of 'walk', 'run'"));
    EXPECT_THAT(Must(Export(asset, name, {"run"})).clips, ElementsAre("run"));
    EXPECT_TRUE(Fails(Export(asset, name, {"wolk"}), ErrorCode::kNotFound, "did you mean 'walk'"));
  }
  EXPECT_TRUE(Fails(Export({Stick()}, "a.anim"), ErrorCode::kNotFound, "no clips"));
  EXPECT_EQ(Through("a.bvh", {Stick()}).skeleton->joint_count(), 4);
}

TEST(Export, GltfKeepsSkinsCurvesEventsAndTheDuration) {
  SkeletonDefinition definition = Stick()->definition();
  definition.skins = {{"sleeve", {kLeg, kHand}, {Affine{.origin = {1, 2, 3}}, Affine{}}}};
  Track grip = MakeTrack(TargetOf(*Stick(), kHand), Channel::kCurves, 1);
  grip.interpolation = Interpolation::kCubic;
  grip.times = {0, 1};
  grip.values = {0, 0, 0, 3, 1, 3};
  const Clip clip{
      .name = "a", .duration = 3, .tracks = {grip}, .events = {{0.25, -7}, {0.5, "hit", 0.75}}};
  const SourceAsset read = Through("a.gltf", {Must(Skeleton::Create(definition)), {clip}});
  ASSERT_EQ(read.skeleton->skins().size(), 1);
  EXPECT_EQ(read.skeleton->skins()[0].joints, definition.skins[0].joints);
  EXPECT_EQ(read.skeleton->skins()[0].inverse_binds, definition.skins[0].inverse_binds);
  EXPECT_EQ(read.skeleton->curves()[1].name, "point");
  EXPECT_EQ(read.clips.at(0).events, clip.events);
  EXPECT_EQ(read.clips[0].duration, 3);
  EXPECT_THAT(oracle::Sample(*read.skeleton, read.clips[0], 0.5).curves, ElementsAre(0.125, 0.5));
  EXPECT_THAT(oracle::Sample(*read.skeleton, read.clips[0], 2).curves, ElementsAre(1, 0.5));
  EXPECT_TRUE(Through("a.glb", {Stick(), {{.name = "a", .additive = true}}}).clips.at(0).additive);
}

TEST(Export, GltfKeepsTheFieldsThatPointersCanReach) {
  SkeletonDefinition definition = Stick()->definition();
  definition.fields = {
      {kArm, "node", "extensions/KHR_node_visibility/visible", Value::Integer(ValueType::kBool, 1)},
      {kActorNode, "materials/2", "normalTexture/scale", Value(ValueType::kFloat)},
      {kActorNode, "cameras/0", "orthographic/znear", Value(ValueType::kFloat)},
      {kActorNode, "extensions/KHR_lights_punctual/lights/1", "color", Value(ValueType::kVec3)},
      {kActorNode, "health", "left", Value(ValueType::kFloat)}};
  SourceAsset asset{Must(Skeleton::Create(definition)), {{.name = "a"}}};
  std::vector<Track>& tracks = asset.clips[0].tracks;
  for (const Field& field : asset.skeleton->fields()) {
    tracks.push_back(MakeFieldTrack(TargetOf(*asset.skeleton, field.node),
                                    {field.component_id, field.name}, field.type()));
    AppendKey(tracks.back(), 1, Value(field.type()));
  }
  tracks[0].interpolation = Interpolation::kStep;
  EXPECT_THAT(Must(Export(asset, "a.glb")).warnings, WarnsOnce("field 'left'"));
  const SourceAsset read = Through("a.glb", asset);
  tracks.pop_back();
  EXPECT_EQ(read.clips.at(0).tracks, tracks);
  EXPECT_EQ(read.skeleton->fields()[0].initial, definition.fields[0].initial);
}

TEST(Export, TmlHashesSurviveTheOtherFormats) {
  Clip clip = MakeClip("a", {MakeTrack({.hash = PathHash::kRoot}, Channel::kTranslation),
                             Moves(kHand, {{0, Vec3(1)}, {1, Vec3(2)}})});
  AppendKey(clip.tracks[0], 0, Vec3(3));
  const std::string text = Must(Export({Stick(), {clip}}, "a.anim")).bytes;
  const SourceAsset lone = Must(ImportBytes("a.anim", text));
  EXPECT_THAT(Must(Export(lone, "a.glb")).warnings, WarnsOnce("a new root joint"));
  EXPECT_EQ(Must(Export(Through("a.glb", lone), "a.anim")).bytes, text);

  const SourceAsset named = Through("a.glb", {Stick(), lone.clips});
  EXPECT_EQ(named.clips.at(0).tracks.at(1).target.name, "hand");
  EXPECT_EQ(Must(Export(named, "a.anim")).bytes, text);
}

TEST(Export, AJointOutsideEverySkinSurvives) {
  SkeletonDefinition definition = Stick()->definition();
  definition.skins = {{"body", {kRoot, kArm, kHand}, std::vector<Affine>(3)}};
  const SourceAsset asset{Must(Skeleton::Create(definition))};
  EXPECT_TRUE(Through("a.glb", asset).skeleton->FindPath("root/leg"));
}

TEST(Export, AClipSavedForASkeletonFitsItWithNoMap) {
  Clip clip = MakeClip("a", {Moves(kArm, {{1, Vec3(1)}})});
  clip.tracks[0].target = {"body/leg", "leg", Extend(Extend(PathHash::kRoot, "body"), "leg")};
  std::vector<std::string> warnings;
  const SourceAsset read = Must(ImportBytes("a.anim", Must(ExportTml(*Stick(), clip, warnings))));
  EXPECT_EQ(Stick()->Resolve(read.clips.at(0).tracks.at(0).target.hash), kLeg);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(Export, TracksFollowTheClipsMap) {
  Track track = Moves(kArm, {{1, Vec3(1)}});
  track.target = {"body/limb", "limb"};
  SourceAsset asset = OnStick({track});
  EXPECT_THAT(Must(Export(asset, "a.bvh")).warnings, Contains(HasSubstr("no place for it")));
  asset.clips[0].map = {{"limb", "leg"}};
  EXPECT_EQ(Through("a.glb", asset).clips.at(0).tracks.at(0).target.path, "root/leg");
  asset.clips[0].map.push_back({"limb", "hand"});
  EXPECT_EQ(Through("a.glb", asset).clips.at(0).tracks.size(), 2U);
}

// The root's Z, X and Y angles in each frame.
std::vector<DVec3> RootAngles(const SourceAsset& asset) {
  const std::string text = Must(Export(asset, "a.bvh")).bytes;
  std::istringstream rows(text.substr(text.find('\n', text.find("Frame Time")) + 1));
  std::vector<DVec3> angles;
  for (std::string row; std::getline(rows, row);) {
    DVec3 place, &turn = angles.emplace_back();
    std::istringstream(row) >> place.x >> place.y >> place.z >> turn[0] >> turn[1] >> turn[2];
  }
  return angles;
}

TEST(Export, BvhAnglesRunOnThroughGimbalLockAndWholeTurns) {
  Track track = Turns(kRoot, {});
  for (int frame = 0; frame <= 72; ++frame)
    AppendKey(track, frame / 30.0, Rz(30) * Rx(10 * frame) * Ry(20));
  const std::vector<DVec3> angles = RootAngles(OnStick({track}));
  ASSERT_EQ(angles.size(), 73);
  for (int frame = 0; frame <= 72; ++frame) {
    EXPECT_TRUE(Near(angles[frame], DVec3(30, 10 * frame, 20), 1e-3)) << frame;
  }
}

TEST(Export, BvhEndsOnTheClipsLastMoment) {
  const Clip clip =
      Through("a.bvh", OnStick({Moves(kArm, {{0, Vec3(0)}, {0.11, Vec3(4)}})})).clips.at(0);
  EXPECT_DOUBLE_EQ(clip.duration, 0.11);
  EXPECT_DOUBLE_EQ(clip.frame_rate, 4 / 0.11);
}

TEST(Export, BvhWarnsOfWhatItCannotHold) {
  SkeletonDefinition definition = Stick()->definition();
  definition.joints[kHand].name = "{hand}";
  definition.joints[kLeg] = {.name = "leg", .rest = {.rotation = Rx(90)}};
  SourceAsset asset = OnStick({Scales(kArm, {{0.01, Vec3(1)}, {1, Vec3(2)}})});
  asset.skeleton = Must(Skeleton::Create(definition));
  asset.clips[0].events = {{0, 1}};
  asset.clips[0].additive = true;
  const std::vector<std::string> warnings = Must(Export(asset, "a.bvh")).warnings;
  for (const char* loss : {"no scale", "rest rotations", "several roots", "no events", "additive",
                           "only frames", "curves", "becomes '_hand_'"}) {
    EXPECT_THAT(warnings, Contains(HasSubstr(loss)));
  }
  EXPECT_THAT(Must(Export(Must(ImportBytes("a.bvh", kBvh)), "b.bvh")).warnings, IsEmpty());
}

}  // namespace
}  // namespace posed::test
