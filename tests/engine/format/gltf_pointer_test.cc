// KHR_animation_pointer and extras.

#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"
#include "tests/support/corpus.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class GltfPointer : public ::testing::Test {
 protected:
  // The keys are at 0 s and 1 s.
  SourceAsset Point(std::string_view pointer, std::string_view type, std::string_view bytes,
                    int component_type = 5126) {
    file.Set("/animations/0/samplers/0/output", file.AddAccessor(type, 2, bytes, component_type));
    file.Set("/animations/0/channels/0/target", fmt::format(R"({{"path": "pointer",
                 "extensions": {{"KHR_animation_pointer": {{"pointer": "{}"}}}}}})",
                                                            pointer));
    return Must(file.Import());
  }

  // "node component field type initial".
  static std::string OnlyField(const SourceAsset& asset) {
    if (asset.skeleton->fields().size() != 1) return "not one field";
    const Field& field = asset.skeleton->fields()[0];
    return fmt::format("{} {} {} {} {}", asset.skeleton->node_path(field.node), field.component,
                       field.name, Name(field.type()), ToString(field.initial));
  }

  GltfBuilder file;
};

TEST_F(GltfPointer, AnObjectsPropertyIsAFieldOfTheActor) {
  const SourceAsset asset = Point("/extensions/KHR_lights_punctual/lights/1/spot/outerConeAngle",
                                  "SCALAR", Floats({2, 4}));
  EXPECT_EQ(OnlyField(asset),
            ". extensions/KHR_lights_punctual/lights/1 spot/outerConeAngle float 2");
  const Track& track = asset.clips.at(0).tracks.at(0);
  EXPECT_EQ(track.target.hash, PathHash::kRoot);
  EXPECT_EQ(asset.skeleton->FindField(kActorNode, track.field.component, track.field.name), 0);
  EXPECT_EQ(ToString(SampleValue(track, 0.5).value()), "3");
  EXPECT_THAT(asset.warnings, IsEmpty());
}

TEST_F(GltfPointer, AFieldStartsAtTheDocumentsValue) {
  file.Set("/materials/0/extras/a~1b", "[7, 8]");
  EXPECT_EQ(OnlyField(Point("/materials/0/extras/a~1b", "VEC2", Floats({1, 2, 3, 4}))),
            ". materials/0 extras/a~1b vec2 (7, 8)");
  file.Set("/extras/lit", "true");
  EXPECT_EQ(OnlyField(Point("/extras/lit", "SCALAR", Floats({0, 1}))), ". extras lit bool true");
}

TEST_F(GltfPointer, VisibilityIsABooleanOnTheNodesJoint) {
  const SourceAsset asset = Point("/nodes/1/extensions/KHR_node_visibility/visible", "SCALAR",
                                  Bytes<uint8_t>({0, 255}), 5121);
  EXPECT_EQ(OnlyField(asset), "root/arm node extensions/KHR_node_visibility/visible bool false");
  const Track& track = asset.clips.at(0).tracks.at(0);
  EXPECT_EQ(ToString(SampleValue(track, 0.9).value()), "false");
  EXPECT_EQ(ToString(SampleValue(track, 1).value()), "true");
}

TEST_F(GltfPointer, WhatNoFieldCanHoldIsSkipped) {
  for (const char* pointer :
       {"/meshes/0/weights", "/materials", "materials/0/a", "/materials/0/", ""}) {
    const SourceAsset asset = Point(pointer, "SCALAR", Floats({0, 1}));
    EXPECT_THAT(asset.clips.at(0).tracks, IsEmpty()) << pointer;
    EXPECT_THAT(asset.warnings, WarnsOnce("skipped"));
  }
  EXPECT_THAT(Point("/nodes/0/matrix", "MAT4", std::string(128, '\0')).warnings,
              WarnsOnce("matrix"));
}

TEST_F(GltfPointer, ClipsShareAFieldAndMustAgreeOnItsType) {
  Point("/materials/0/a", "SCALAR", Floats({5, 6}));
  for (const int output : {0, 1}) {  // The times, and the VEC3.
    file.Set("/animations/-", fmt::format(R"({{"samplers": [{{"input": 0, "output": {}}}],
        "channels": [{{"sampler": 0, "target": {{"extensions":
            {{"KHR_animation_pointer": {{"pointer": "/materials/0/a"}}}}}}}}]}})",
                                          output));
  }
  const SourceAsset asset = Must(file.Import());
  EXPECT_EQ(OnlyField(asset), ". materials/0 a float 5");
  EXPECT_EQ(asset.clips.at(1).tracks.size(), 1);
  EXPECT_THAT(asset.warnings, WarnsOnce("animations[2].samplers[0]: skipped: an earlier clip"));
}

TEST_F(GltfPointer, TheColouredCubeHasAColourTrack) {
  POSED_NEEDS_CORPUS();
  const SourceAsset asset =
      Must(Import(Must(ReadFileSet(CorpusPath("gltf/khronos/AnimatedColorsCube.glb")))));
  EXPECT_EQ(OnlyField(asset),
            ". materials/0 pbrMetallicRoughness/baseColorFactor vec4 (0.8, 0.02, 0.02, 1)");
  EXPECT_THAT(asset.warnings, IsEmpty());
  const Track& track = asset.clips.at(0).tracks.at(2);
  EXPECT_EQ(track.times.size(), 151);
  EXPECT_THAT(track.value(1), ElementsAre(0.797457754611969F, 0.02254222333431244F, 0.02F, 1));
}

TEST(GltfExtras, GiveEventsAndTheAdditiveFlag) {
  const SourceAsset asset = Must(GltfBuilder()
                                     .Set("/animations/0/extras", R"({"additive": true,
      "events": [{"time": 0.5, "end": 2, "string": "hit"}, {"time": 0, "integer": -2147483647}]})")
                                     .Import());
  const Clip& clip = asset.clips.at(0);
  EXPECT_TRUE(clip.additive);
  EXPECT_THAT(clip.events, ElementsAre(ClipEvent{0, -2147483647}, ClipEvent{0.5, "hit", 2}));
  EXPECT_EQ(clip.duration, 2);
  EXPECT_THAT(clip.tracks.at(0).values, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(GltfExtras, OfAnotherFormAreSkipped) {
  for (const char* extras :
       {R"({"additive": "yes"})", R"({"events": 3})", R"({"events": [{"time": 1}]})",
        R"({"events": [{"time": -1, "integer": 1}]})",
        R"({"events": [{"time": 1, "integer": 1.5}]})",
        R"({"events": [{"time": 1, "end": 0, "string": ""}]})"}) {
    const SourceAsset asset = Must(GltfBuilder().Set("/animations/0/extras", extras).Import());
    EXPECT_THAT(asset.clips.at(0).events, IsEmpty());
    EXPECT_THAT(asset.warnings, WarnsOnce("animations[0].extras."));
  }
  EXPECT_THAT(Must(GltfBuilder().Set("/animations/0/extras", "7").Import()).warnings, IsEmpty());
}

}  // namespace
}  // namespace posed::test
