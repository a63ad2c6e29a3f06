#include <cmath>

#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kBvh = R"(HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 3 Xposition Yposition Zposition
}
MOTION
Frames: 2
Frame Time: 1
0 0 0
)";

FileSet OneFile(const std::string& name, std::string_view bytes) {
  return {name, {{name, std::string(bytes)}}};
}

FileSet Bvh(const std::string& last_row) {
  return OneFile("take.bvh", std::string(kBvh) + last_row);
}

FileSet LegWith(const std::string& from, const std::string& to) {
  FileSet set = LegFiles();
  std::string& document = set.files[set.main];
  document.replace(document.find(from), from.size(), to);
  return set;
}

template <typename List>
std::vector<std::string> Names(const List& list) {
  std::vector<std::string> names;
  for (const auto& each : list) names.push_back(each.name());
  return names;
}

class Assets : public DaemonTest {
 protected:
  Assets() { CreateArm(); }

  // Makes the clip "test".
  client::Result<v1::PutClipResponse> Put(const std::string& fields) const {
    return client_.PutClip(Text("asset: 'arm' clip: 'test' $", fields));
  }

  v1::SampleClipResponse Sample(const std::string& clip, const std::string& at) const {
    return Must(client_.SampleClip(Text("asset: 'arm' clip: '$' spaces: SPACE_LOCAL $", clip, at)));
  }

  double RootX(const std::string& clip, const std::string& at) const {
    return Sample(clip, at).pose().local(0);
  }

  std::string Everything() const { return Must(client_.ListAssets()).DebugString(); }
};

TEST_F(Assets, ASkeletonFromArraysReadsBack) {
  const v1::GetAssetResponse arm = Must(client_.GetAsset(Text("name: 'arm'")));
  EXPECT_EQ(arm.asset().joint_count(), 3);
  EXPECT_THAT(Names(arm.skeleton().joints()), ElementsAre("root", "elbow", "hand"));
  EXPECT_FALSE(arm.skeleton().joints(0).has_parent());
  const v1::Joint& hand = arm.skeleton().joints(2);
  EXPECT_EQ(hand.path(), "root/elbow/hand");
  EXPECT_EQ(hand.parent(), 1);
  EXPECT_THAT(hand.inverse_bind(), Numbers({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -2, 0}));
  EXPECT_THAT(Names(arm.skeleton().curves()), ElementsAre("grip"));
  EXPECT_THAT(Names(arm.skeleton().skins()), ElementsAre("glove"));
}

TEST_F(Assets, ARestPoseAndInverseBindAreTakenAsGiven) {
  Must(client_.CreateAsset(Text(R"(name: 'arm' skeleton { joints {
    gltf_node: 4 inverse_bind: [1, 0, 0,  0, 1, 0,  0, 0, 1,  1, 0, 0]
    rest { translation { z: 3 } rotation { z: 2 w: 2 } scale { x: 2 y: 2 z: 2 } } } })")));
  Must(Put(""));
  EXPECT_THAT(Sample("test", "spaces: SPACE_SKINNING").pose().skinning(),
              Numbers({0, 2, 0, -2, 0, 0, 0, 0, 2, 0, 2, 3}));
  EXPECT_EQ(Must(client_.GetAsset(Text("name: 'arm'"))).skeleton().joints(0).gltf_node(), 4);
}

TEST_F(Assets, ClipsAreListedByName) {
  const v1::GetAssetResponse arm = Must(client_.GetAsset(Text("name: 'arm'")));
  ASSERT_THAT(Names(arm.clips()), ElementsAre("rise", "slide"));
  const v1::ClipInfo& clip = arm.clips(0);
  EXPECT_EQ(clip.skeleton(), "bones");
  EXPECT_EQ(clip.duration(), 1);
  EXPECT_EQ(clip.frame_rate(), 10);
  EXPECT_EQ(clip.frame_count(), 11);
  EXPECT_EQ(clip.track_count(), 1);
  EXPECT_FALSE(clip.has_curves());
}

TEST_F(Assets, EachInterpolationFollowsItsRule) {
  const auto put = [&](const std::string& mode, const std::string& channel_and_values) {
    Must(Put("tracks { joint: 'root' times: [0, 2] interpolation: INTERPOLATION_" + mode +
             " channel: CHANNEL_" + channel_and_values + " }"));
    return Sample("test", "time: 0.5").pose();
  };
  EXPECT_NEAR(put("STEP", "TRANSLATION values: [1, 0, 0,  2, 0, 0]").local(0), 1, 1e-3);
  EXPECT_NEAR(put("LINEAR", "SCALE values: [1, 1, 1,  2, 1, 1]").local(7), 1.25, 1e-3);

  // A quarter of the way, Hermite's weights are 9/64 for the tangent and 10/64 for the end.
  EXPECT_NEAR(
      put("CUBIC", "TRANSLATION values: [0,0,0, 0,0,0, 1,0,0,  0,0,0, 1,0,0, 0,0,0]").local(0),
      (2 * 9 + 10) / 64.0, 1e-3);

  const std::string turn = "ROTATION values: [0, 0, 0, 1,  0, 0, 0.8, 0.6]";
  EXPECT_NEAR(put("LINEAR", turn).local(5), std::sin(std::asin(0.8) / 4), 1e-3);
  EXPECT_NEAR(put("NORMALIZED", turn).local(5), 0.2 / std::hypot(0.2, 0.9), 1e-3);
}

TEST_F(Assets, KeysWithoutTimesLieOnFrames) {
  const std::string track =
      " tracks { joint: 'root' channel: CHANNEL_TRANSLATION values: [1,0,0, 2,0,0, 4,0,0] }";
  const v1::ClipInfo clip = Must(Put("frame_rate: 4" + track)).clip();
  EXPECT_EQ(clip.duration(), 0.5);
  EXPECT_EQ(clip.frame_count(), 3);
  EXPECT_NEAR(RootX("test", "time: 0.375"), 3, 1e-3);

  EXPECT_EQ(Must(Put("frame_rate: 4 duration: 2" + track)).clip().frame_count(), 9);
  EXPECT_NEAR(RootX("test", "time: 1.5"), 4, 1e-3);

  EXPECT_EQ(Must(Put("frame_rate: 0" + track)).clip().frame_count(), 1);
  EXPECT_NEAR(RootX("test", "time: 9"), 1, 1e-3);
}

TEST_F(Assets, AClipDrivesCurves) {
  EXPECT_TRUE(
      Must(Put("tracks { joint: 'hand' channel: CHANNEL_CURVES times: [0, 1] values: [0, 1] }"))
          .clip()
          .has_curves());
  EXPECT_THAT(Sample("test", "time: 0.6").pose().curves(), Numbers({0.6}));
  EXPECT_THAT(Sample("slide", "time: 0.6").pose().curves(), Numbers({0.25}));
}

TEST_F(Assets, AClipIsSampledByTimeFrameOrSnap) {
  EXPECT_NEAR(RootX("slide", "time: 0.34"), 0.34, 1e-3);
  EXPECT_NEAR(RootX("slide", "time: 0.34 snap: true"), 0.3, 1e-3);
  EXPECT_NEAR(RootX("slide", "time: 1.98 snap: true loop: LOOP_REPEAT"), 1, 1e-3);
  EXPECT_NEAR(RootX("slide", "frame: 7"), 0.7, 1e-3);
  EXPECT_NEAR(RootX("slide", "time: 1.25"), 1, 1e-3);
  EXPECT_NEAR(RootX("slide", "time: 1.25 loop: LOOP_REPEAT"), 0.25, 1e-3);
  EXPECT_NEAR(RootX("slide", "time: 1.25 loop: LOOP_PING_PONG"), 0.75, 1e-3);

  const v1::ClipPosition boundary = Sample("slide", "time: 2 loop: LOOP_REPEAT").position();
  EXPECT_EQ(boundary.passes(), 1);
  EXPECT_EQ(boundary.frame(), 9);
  EXPECT_EQ(boundary.fraction(), 1);
  EXPECT_TRUE(Fails(client_.SampleClip(Text("asset: 'arm' clip: 'slide' frame: 11")),
                    Code::kOutOfRange, "its last is 10"));
}

TEST_F(Assets, AnUploadIsScaledAndReportsItsWarnings) {
  const v1::UploadAssetResponse reply =
      Must(Upload("arm", Bvh("100 0 0\n300 0 0\n"), "scale: 0.01"));
  EXPECT_THAT(reply.warnings(), ElementsAre(HasSubstr("take.bvh")));  // Three rows, of two.
  const v1::GetAssetResponse asset = Must(client_.GetAsset(Text("name: 'arm'")));
  EXPECT_EQ(asset.warnings_size(), 1);
  ASSERT_EQ(asset.clips_size(), 1);
  EXPECT_NEAR(RootX(asset.clips(0).name(), "time: 1"), 1, 1e-3);
}

TEST_F(Assets, TheVersionDependsOnTheContentAlone) {
  const std::string version = Must(Upload("b", Bvh("1 0 0\n"))).asset().version();
  EXPECT_EQ(Must(Upload("c", Bvh("1 0 0\n"))).asset().version(), version);
  EXPECT_NE(Must(Upload("d", Bvh("2 0 0\n"))).asset().version(), version);

  Must(client_.DeleteAsset(Text("name: 'c'")));
  EXPECT_THAT(Names(Must(client_.ListAssets(Text("page { size: 2 }"))).assets()),
              ElementsAre("arm", "b", "d"));
}

TEST_F(Assets, ABadFileIsRefusedWithItsCauseAndChangesNothing) {
  FileSet short_buffer = LegFiles();
  short_buffer.files["leg.bin"].resize(50);
  FileSet no_buffer = LegFiles();
  no_buffer.files.erase("leg.bin");
  const std::pair<FileSet, std::string> cases[] = {
      {OneFile("cut.bvh", kBvh.substr(0, 30)), "truncated"},
      {OneFile("cut.glb", "glTF\2"), "truncated"},
      {OneFile("noise.glb", "\xff\x01\x80 noise"), "does not start with 'glTF'"},
      {OneFile("empty.gltf", ""), "empty"},
      {OneFile("hero.fbx", "Kaydara FBX Binary  "), "export it as glTF"},
      {Bvh("0 nan 0\n"), "NaN"},
      {short_buffer, "the buffer is truncated"},
      {LegWith(R"("scene": 0,)", R"("scene" 0,)"), "line 2"},
      {LegWith(R"("foot",)", R"("foot", "children": [0],)"), "cycle"},
      {LegWith("leg.bin", "../leg.bin"), "leaves the asset's folder"},
      {OneFile("../up.bvh", kBvh), "leaves the asset's folder"},
  };
  const std::string before = Everything();
  for (const auto& [files, cause] : cases) {
    EXPECT_TRUE(Fails(Upload("arm", files), Code::kInvalidArgument, files.main, cause)) << cause;
  }
  EXPECT_TRUE(Fails(Upload("arm", no_buffer), Code::kNotFound, "'leg.bin' is missing"));
  EXPECT_TRUE(Fails(Upload("a b", LegFiles()), Code::kInvalidArgument, "name 'a b'"));
  EXPECT_TRUE(Fails(Upload("arm", {}), Code::kInvalidArgument, "no file"));
  EXPECT_TRUE(Fails(Upload("arm", LegFiles(), "scale: nan"), Code::kInvalidArgument, "scale"));
  EXPECT_EQ(Everything(), before);
}

TEST_F(Assets, BadArraysAreRefusedWithTheirCauseAndChangeNothing) {
  const std::string before = Everything();
  for (const auto& [joints, cause] :
       {std::pair{"joints { parent: 1 } joints { parent: 0 }", "cycle"},
        {"joints { parent: 7 }", "parent 7"},
        {"joints { rest { translation { x: nan } } }", "NaN"},
        {"joints { rest { rotation {} } }", "all zeros"},
        {"joints { inverse_bind: [1, 2] }", "12 numbers"},
        {"", "at least one joint"}}) {
    EXPECT_TRUE(Fails(client_.CreateAsset(Text("name: 'arm' skeleton { $ }", joints)),
                      Code::kInvalidArgument, cause));
  }
  for (const auto& [keys, cause] : {std::pair{"times: 0 values: [0, nan, 0]", "nan"},
                                    {"times: [0, 1] values: [0, 0, 0]", "need 6 numbers"},
                                    {"times: [1, 0] values: [0,0,0, 0,0,0]", "does not come after"},
                                    {"values: [0, 0]", "no whole number of keys"}}) {
    EXPECT_TRUE(
        Fails(Put(fmt::format("tracks {{ joint: 'root' channel: CHANNEL_SCALE {} }}", keys)),
              Code::kInvalidArgument, "track 0", cause));
  }
  EXPECT_TRUE(Fails(Put("frame_rate: nan"), Code::kInvalidArgument, "rate"));
  EXPECT_TRUE(Fails(Put("duration: -1"), Code::kInvalidArgument, "-1"));
  EXPECT_EQ(Everything(), before);
}

TEST_F(Assets, AnUnknownNameIsNotFound) {
  EXPECT_TRUE(Fails(client_.GetAsset(Text("name: 'arn'")), Code::kNotFound, "did you mean 'arm'"));
  EXPECT_TRUE(Fails(client_.DeleteAsset(Text("name: 'leg'")), Code::kNotFound, "'leg'"));
  EXPECT_TRUE(
      Fails(client_.SampleClip(Text("asset: 'arm' clip: 'fly'")), Code::kNotFound, "'fly'"));
  EXPECT_TRUE(Fails(Put("tracks { joint: 'tail' }"), Code::kNotFound, "'tail'"));
}

TEST(AssetFolder, IsLoadedAtTheStartWithoutItsBadFiles) {
  const ScratchFolder folder;
  for (const auto& [path, bytes] : LegFiles().files) folder.Write("deep/" + path, bytes);
  folder.Write("Take 1.BVH", std::string(kBvh) + "1 0 0\n");
  folder.Write("broken.glb", "glTF");
  folder.Write("._leg.gltf", "left by a file manager");
  Daemon daemon({"--assets", folder.path()});
  EXPECT_THAT(Names(Must(client::Client(daemon.address()).ListAssets()).assets()),
              ElementsAre("Take_1", "leg"));
  EXPECT_THAT(daemon.process().err(), HasSubstr("broken.glb"));
}

}  // namespace
}  // namespace posed::test
