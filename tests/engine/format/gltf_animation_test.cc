#include <cmath>

#include "engine/asset/limits.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class GltfAnimation : public ::testing::Test {
 protected:
  // These import the file as it now is.
  Track OnlyTrack() const {
    const std::vector<Track> tracks = Must(file.Import()).clips.at(0).tracks;
    EXPECT_EQ(tracks.size(), 1U);
    return tracks.at(0);
  }
  std::vector<std::string> Warnings() const { return Must(file.Import()).warnings; }

  void PointAt(std::string_view pointer) {
    file.Set("/extensionsRequired", R"(["KHR_animation_pointer"])");
    file.Set("/animations/0/channels/0/target", fmt::format(R"({{"path": "pointer",
                 "extensions": {{"KHR_animation_pointer": {{"pointer": "{}"}}}}}})",
                                                            pointer));
  }

  GltfBuilder file;
};

TEST_F(GltfAnimation, KeepsTheFilesTimeline) {
  file.Animate("scale", {2, 2 + 1 / 24.0F}, {1, 2, 3, 4, 5, 6});
  const Clip clip = Must(file.Import()).clips.at(0);
  EXPECT_EQ(clip.name, "wave");
  EXPECT_EQ(clip.skeleton, "rig");
  EXPECT_EQ(clip.duration, 2 + 1 / 24.0F);
  EXPECT_EQ(clip.frame_rate, 24);
  EXPECT_EQ(OnlyTrack().target,
            (Target{"root/arm", "arm", Extend(Extend(PathHash::kRoot, "root"), "arm")}));
  EXPECT_EQ(OnlyTrack().channel, Channel::kScale);
  EXPECT_EQ(OnlyTrack().times.front(), 2);
  EXPECT_THAT(Warnings(), IsEmpty());
}

TEST_F(GltfAnimation, ReadsEachInterpolation) {
  file.Erase("/animations/0/samplers/0/interpolation");
  EXPECT_EQ(SampleVector(OnlyTrack(), 0.5).x, 2.5);
  file.Animate("translation", {0, 1}, {1, 2, 3, 4, 5, 6}, "STEP");
  EXPECT_EQ(SampleVector(OnlyTrack(), 0.5).x, 1);
  // x is t cubed.
  file.Animate("translation", {0, 2}, {9, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 9, 0, 0},
               "CUBICSPLINE");
  EXPECT_FLOAT_EQ(SampleVector(OnlyTrack(), 1.5).x, 3.375);
}

TEST_F(GltfAnimation, ScalesNormalizedIntegersOfEachType) {
  file.Animate("weights", {0, 1}, {0, 0});
  const auto read = [&](int type, std::string_view bytes) {
    const size_t accessor = file.AddAccessor("SCALAR", 2, bytes, type);
    file.Set(fmt::format("/accessors/{}/normalized", accessor), "true");
    file.Set("/animations/0/samplers/0/output", accessor);
    return OnlyTrack().values;
  };
  EXPECT_THAT(read(5120, Bytes<int8_t>({-128, 127})), ElementsAre(-1, 1));
  EXPECT_THAT(read(5121, Bytes<uint8_t>({51, 255})), ElementsAre(FloatEq(0.2F), 1));
  EXPECT_THAT(read(5122, Bytes<int16_t>({-32767, 32767})), ElementsAre(-1, 1));
  EXPECT_THAT(read(5123, Bytes<uint16_t>({13107, 65535})), ElementsAre(FloatEq(0.2F), 1));
}

TEST_F(GltfAnimation, FollowsOffsetAndStride) {
  file.Set("/accessors/1/bufferView", file.AddView(Floats({0, 7, 8, 9, 0, 10, 11, 12})));
  file.Set("/accessors/1/byteOffset", 4).Set("/bufferViews/2/byteStride", 16);
  EXPECT_THAT(OnlyTrack().values, ElementsAre(7, 8, 9, 10, 11, 12));
  file.Set("/bufferViews/2/byteStride", 20);
  EXPECT_TRUE(IsInvalid(file.Import(), "accessors[1]", "do not fit"));
  file.Set("/bufferViews/2/byteStride", 8);
  EXPECT_TRUE(IsInvalid(file.Import(), "accessors[1]", "byteStride is 8"));
}

TEST_F(GltfAnimation, SparseValuesReplaceDenseOnesOrZeros) {
  file.AddView(Bytes<uint16_t>({1, 2}));
  file.AddView(Floats({7, 8, 9}));
  file.Set("/accessors/1/sparse", R"({"count": 1, "values": {"bufferView": 3},
                                      "indices": {"bufferView": 2, "componentType": 5123}})");
  EXPECT_THAT(OnlyTrack().values, ElementsAre(1, 2, 3, 7, 8, 9));
  file.Erase("/accessors/1/bufferView");
  EXPECT_THAT(OnlyTrack().values, ElementsAre(0, 0, 0, 7, 8, 9));
  file.Set("/accessors/1/sparse/indices/byteOffset", 2);
  EXPECT_TRUE(IsInvalid(file.Import(), "accessors[1].sparse.indices: 2 is out of range"));
}

TEST_F(GltfAnimation, MorphWeightsAreOneTrackOfCurves) {
  file.Set("/meshes/0", R"({"primitives": [{"targets": [{}, {}]}]})").Set("/nodes/1/mesh", 0);
  file.Animate("weights", {0, 1}, {0, 1, 0.5, 0.25});
  EXPECT_EQ(OnlyTrack().channel, Channel::kCurves);
  EXPECT_THAT(OnlyTrack().value(1), ElementsAre(0.5, 0.25));
  file.Animate("weights", {0, 1}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(OnlyTrack().values, ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(Warnings(), WarnsOnce("3 weights, but the node has 2"));
}

TEST_F(GltfAnimation, WithoutAMeshTheKeysTellHowManyWeightsThereAre) {
  file.Animate("weights", {0, 1}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(Must(file.Import()).skeleton->curves_of(1).count, 3);
  EXPECT_EQ(OnlyTrack().width, 3);
}

TEST_F(GltfAnimation, APointerToANodesTransformIsAnOrdinaryTrack) {
  const Track plain = OnlyTrack();
  PointAt("/nodes/1/translation");
  EXPECT_EQ(OnlyTrack(), plain);
  PointAt("/nodes/2/translation");
  EXPECT_TRUE(IsInvalid(file.Import(), "KHR_animation_pointer.pointer", "out of range"));
}

TEST_F(GltfAnimation, SkippedChannelsStillCountTowardsTheDuration) {
  const auto expect_skipped = [&](const std::string& why) {
    const SourceAsset asset = Must(file.Import());
    EXPECT_TRUE(asset.clips.at(0).tracks.empty());
    EXPECT_EQ(asset.clips.at(0).duration, 1);
    EXPECT_THAT(asset.warnings, WarnsOnce(why));
  };
  file.Set("/animations/0/channels/0/target/path", R"("colour")");
  expect_skipped("'colour' is unknown");
  file.Erase("/animations/0/channels/0/target/node");
  expect_skipped("rig.gltf: animations[0].channels[0].target: skipped: it names no node");
  PointAt("/meshes/0/weights");
  expect_skipped("'/meshes/0/weights' is a list");
}

TEST_F(GltfAnimation, ClipsKeepTheirOrderAndGetNamesOfTheirOwn) {
  for (const char* clip : {R"({})", R"({"name": "wave"})", R"({"name": "clip1"})"}) {
    file.Set("/animations/-", clip);
  }
  std::vector<std::string> names;
  for (const Clip& clip : Must(file.Import()).clips) names.push_back(clip.name);
  EXPECT_THAT(names, ElementsAre("wave", "clip1~1", "wave~2", "clip1"));
}

TEST_F(GltfAnimation, RepeatedTimesAreAJump) {
  file.Animate("weights", {0, 0, 1, 1, 1, 2}, {9, 0, 2, 9, 6, 8});
  const Track track = OnlyTrack();
  EXPECT_EQ(SampleComponent(track, 0, 0), 0);
  EXPECT_NEAR(SampleComponent(track, 0.5, 0), 1, 1e-5);
  EXPECT_EQ(SampleComponent(track, 1, 0), 6);
  EXPECT_EQ(SampleComponent(track, 1.5, 0), 7);
  EXPECT_THAT(Warnings(), WarnsOnce("several keys"));
}

TEST_F(GltfAnimation, WhatComesBeforeZeroIsCutAndTheRestKeepsItsShape) {
  file.Animate("weights", {-2, -1, 1}, {9, 0, 4});
  EXPECT_THAT(OnlyTrack().times, ElementsAre(0, 1));
  EXPECT_THAT(OnlyTrack().values, ElementsAre(2, 4));
  EXPECT_THAT(Warnings(), WarnsOnce("the first key is at -2 s"));
  // (t + 1) cubed.
  file.Animate("weights", {-1, 1}, {0, 0, 0, 12, 8, 0}, "CUBICSPLINE");
  EXPECT_FLOAT_EQ(SampleComponent(OnlyTrack(), 0.5, 0), 3.375);
  // Half a turn about Z.
  file.Animate("rotation", {-1, 1}, {0, 0, 0, 1, 0, 0, 1, 0});
  EXPECT_TRUE(Near(SampleRotation(OnlyTrack(), 0) * kAxisX, kAxisY));
}

TEST_F(GltfAnimation, RotationsAreNormalizedAndZeroIsNoRotation) {
  file.Animate("rotation", {0, 1}, {0, 0, 0, 0, 0, 2, 0, 0});
  EXPECT_THAT(OnlyTrack().values, ElementsAre(0, 0, 0, 1, 0, 1, 0, 0));
  EXPECT_THAT(Warnings(), WarnsOnce("unit length"));
}

TEST_F(GltfAnimation, UnequalCountsAreCutUnlessTangentsExplainThem) {
  file.Animate("translation", {0, 1, 2}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(OnlyTrack().times, ElementsAre(0, 1));
  EXPECT_THAT(Warnings(), WarnsOnce("3 times but 2 values"));
  file.Animate("translation", {0}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(OnlyTrack().values, ElementsAre(1, 2, 3));
  file.Animate("translation", {0, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9}, "CUBICSPLINE");
  EXPECT_TRUE(IsInvalid(file.Import(), "animations[0].samplers[0]", "need 27 numbers"));
}

TEST_F(GltfAnimation, TheLastOfTwoChannelsOnOneTargetWinsAndWarningsAreCapped) {
  const size_t output = file.AddAccessor("VEC3", 2, Floats({7, 7, 7, 8, 8, 8}));
  file.Set("/animations/0/samplers/-", fmt::format(R"({{"input": 0, "output": {}}})", output));
  for (int i = 0; i < 50; ++i) {
    file.Set("/animations/0/channels/-",
             R"({"sampler": 1, "target": {"node": 1, "path": "translation"}})");
  }
  EXPECT_EQ(OnlyTrack().values[0], 7);
  EXPECT_THAT(Warnings(), ElementsAre(HasSubstr("replaces channel 0"), HasSubstr("channel 1"),
                                      HasSubstr("and 47 more like it")));
}

TEST_F(GltfAnimation, RefusesDamagedKeys) {
  file.Animate("translation", {0, 1}, {1, 2, 3, 4, NAN, 6});
  EXPECT_TRUE(IsInvalid(file.Import(), "animations[0].samplers[0].output", "element 1 holds NaN"));
  file.Animate("weights", {0, INFINITY}, {1, 2});
  EXPECT_TRUE(IsInvalid(file.Import(), "animations[0].samplers[0].input", "infinity"));
  file.Animate("weights", {0, 2, 1}, {1, 2, 3});
  EXPECT_TRUE(IsInvalid(file.Import(), "animations[0].samplers[0]", "key 2 at 1 s comes before"));
  file.Animate("weights", {0, 1e6}, {1, 2});
  EXPECT_TRUE(IsOverLimit(file.Import(), "animations[0].samplers[0]", "key 1"));
}

TEST_F(GltfAnimation, RefusesHugeCountsBeforeReadingAnyKey) {
  // Accessor 1 is far shorter than it claims, so reading it would give another error.
  file.Set("/accessors/1/count", size_t{1} << 40);
  EXPECT_TRUE(IsOverLimit(file.Import(), "accessors[1]"));
  file.Set("/accessors/1/count", limits::kAssetNumbers / 30);
  for (int i = 0; i < 10; ++i) {
    file.Set("/animations/-", R"({"samplers": [{"input": 0, "output": 1}],
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]})");
  }
  EXPECT_TRUE(IsOverLimit(file.Import(), "animations[9].channels[0]", "key times and values"));
}

TEST_F(GltfAnimation, RefusesTooManyClips) {
  for (size_t i = 0; i < limits::kClips; ++i) file.Set("/animations/-", "{}");
  EXPECT_TRUE(IsOverLimit(file.Import(), "animations: 4097"));
}

}  // namespace
}  // namespace posed::test
