// Small meshes, read from glTF and skinned, against arithmetic.

#include <thread>

#include <gmock/gmock.h>

#include "engine/format/obj_writer.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/mesh_fixture.h"
#include "tests/support/near.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kByte = 5121;
constexpr int kShort = 5123;
constexpr int kWord = 5125;
constexpr float kHalfRoot2 = 0.70710678F;

// The arm turned by 90 degrees about Z, which takes (x, 1 + y) to (-y, 1 + x).
const std::vector<Affine> kBent = {{}, {kAxisY, -kAxisX, kAxisZ, {0, 1, 0}}};

// Node 2, "skin", has the triangle (1, 0, 0), (1, 1, 0), (1, 2, 1), with normals along +X. Its
// first vertex follows the root, its last the arm, and the middle one both.
class Meshes : public ::testing::Test {
 protected:
  Meshes() {
    file_.Set("/nodes/2", R"({"name": "skin", "mesh": 0, "skin": 0})");
    file_.Set("/skins/0", R"({"name": "body", "joints": [1, 0]})");
    file_.Set("/skins/0/inverseBindMatrices",
              file_.AddAccessor("MAT4", 2,
                                Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}) +
                                    Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1})));
    Vectors("attributes/POSITION", {1, 0, 0, 1, 1, 0, 1, 2, 1});
    Vectors("attributes/NORMAL", {1, 0, 0, 1, 0, 0, 1, 0, 0});
    Joints(0, {1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
    Weights(0, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0});
  }

  void Set(std::string_view place, const auto& value) {
    file_.Set(fmt::format("/meshes/0/primitives/0/{}", place), value);
  }
  void Vectors(std::string_view place, std::initializer_list<float> numbers) {
    Set(place, file_.AddAccessor("VEC3", numbers.size() / 3, Floats(numbers)));
  }
  void Joints(int set, std::initializer_list<uint8_t> joints) {
    Set(fmt::format("attributes/JOINTS_{}", set),
        file_.AddAccessor("VEC4", 3, Bytes(joints), kByte));
  }
  void Weights(int set, std::initializer_list<float> weights) {
    Set(fmt::format("attributes/WEIGHTS_{}", set), file_.AddAccessor("VEC4", 3, Floats(weights)));
  }
  void Indices(std::initializer_list<uint16_t> indices) {
    Set("indices", file_.AddAccessor("SCALAR", indices.size(), Bytes(indices), kShort));
  }

  // A rigid mesh of `count` vertices that take no bytes.
  void Blank(size_t count) {
    file_.Erase("/nodes/2/skin");
    const size_t accessor = file_.AddAccessor("VEC3", count, "none");
    file_.Erase(fmt::format("/accessors/{}/bufferView", accessor));
    Set("attributes", fmt::format(R"({{"POSITION": {}}})", accessor));
  }

  // Makes the mesh's node a joint, whose one curve moves the last vertex by (2, 0, 0) and its
  // normal by (0, 1, 0).
  void AddMorph() {
    Vectors("targets/0/POSITION", {0, 0, 0, 0, 0, 0, 2, 0, 0});
    Vectors("targets/0/NORMAL", {0, 0, 0, 0, 0, 0, 0, 1, 0});
    file_.Animate("weights", {0, 1}, {0, 1}).Set("/animations/0/channels/0/target/node", 2);
  }

  Result<MeshedAsset> Read() const { return ImportWithMeshes(file_.Files()); }
  std::shared_ptr<const Mesh> TheMesh() const { return Must(Read()).meshes.at(0); }
  std::vector<Triangle> Triangles() const {
    const auto mesh = TheMesh();
    return {mesh->triangles().begin(), mesh->triangles().end()};
  }

  GltfBuilder file_;
};

TEST_F(Meshes, TheBindPoseReproducesTheVertices) {
  const Vertices rest = AtRest(*TheMesh());
  EXPECT_THAT(rest.positions, ElementsAre(Vec3(1, 0, 0), Vec3(1, 1, 0), Vec3(1, 2, 1)));
  EXPECT_THAT(rest.normals, ElementsAre(kAxisX, kAxisX, kAxisX));
  EXPECT_THAT(Triangles(), ElementsAre(Triangle{0, 1, 2}));
}

TEST_F(Meshes, VerticesFollowTheMeanOfTheirJointsAndNotTheirNode) {
  file_.Set("/nodes/2/translation", "[50, 0, 0]");
  const Vertices bent = Skinned(*TheMesh(), kBent);
  EXPECT_THAT(bent.positions, ElementsAre(Vec3(1, 0, 0), Vec3(0.5, 1.5, 0), Vec3(-1, 2, 1)));
  EXPECT_TRUE(Near(bent.normals[1], {kHalfRoot2, kHalfRoot2, 0}));
  EXPECT_TRUE(Near(bent.normals[2], kAxisY));
}

TEST_F(Meshes, WeightsAreScaledToOneAndAllZeroMeansTheFirstJoint) {
  Weights(0, {0.25, 0, 0, 0, 1, 3, 0, 0, 0, 0, 0, 0});
  EXPECT_THAT(Skinned(*TheMesh(), kBent).positions,
              ElementsAre(Vec3(1, 0, 0), Vec3(0.25, 1.75, 0), Vec3(-1, 2, 1)));
}

TEST_F(Meshes, ASecondSetAddsInfluences) {
  Joints(1, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1});
  Weights(1, {0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 3});
  EXPECT_THAT(Skinned(*TheMesh(), kBent).positions,
              ElementsAre(Vec3(1, 1, 0), Vec3(0.5, 1.5, 0), Vec3(0.5, 2, 1)));
}

TEST_F(Meshes, NormalsStayAtRightAnglesUnderUnevenScale) {
  Vectors("attributes/NORMAL", {0.6, 0.8, 0, 0, 0, 1, 0, 0, 1});
  const std::vector<Affine> model = {{.x = {0.75, 0, 0}}, {}};
  EXPECT_TRUE(Near(Skinned(*TheMesh(), model).normals[0], {kHalfRoot2, kHalfRoot2, 0}));
}

TEST_F(Meshes, AMirrorTurnsTheNormalsAndTheWinding) {
  const std::vector<Affine> model(2, {.x = -kAxisX});
  const Vertices mirrored = Skinned(*TheMesh(), model);
  EXPECT_TRUE(Near(mirrored.normals[0], -kAxisX));
  EXPECT_EQ(mirrored.winding, Winding::kClockwise);
  EXPECT_EQ(Skinned(*TheMesh(), kBent).winding, Winding::kCounterclockwise);
}

TEST_F(Meshes, NormalsHaveUnitLengthAtAnyScale) {
  for (const float scale : {0.0F, 1e-9F, 1e9F}) {
    const std::vector<Affine> model(2, ToAffine({.scale = Vec3(scale)}));
    EXPECT_NEAR(glm::length(Skinned(*TheMesh(), model).normals[1]), 1, 1e-6) << scale;
  }
}

TEST_F(Meshes, MorphsComeBeforeSkinning) {
  AddMorph();
  const std::vector<Affine> model = {kBent[0], kBent[1], {}};
  const Vertices bent = Skinned(*TheMesh(), model, std::array{1.0F});
  EXPECT_EQ(bent.positions[2], Vec3(-1, 4, 1));
  EXPECT_TRUE(Near(bent.normals[2], {-kHalfRoot2, kHalfRoot2, 0}));
  EXPECT_EQ(Skinned(*TheMesh(), model, std::array{-0.5F}).positions[2], Vec3(-1, 1, 1));
}

TEST_F(Meshes, MorphsThatNothingAnimatesHoldTheNodesWeightsOrElseTheMeshs) {
  Vectors("targets/0/POSITION", {0, 0, 0, 0, 0, 0, 2, 0, 0});
  file_.Set("/meshes/0/weights", "[0.5]");
  EXPECT_EQ(AtRest(*TheMesh()).positions[2], Vec3(2, 2, 1));
  file_.Set("/nodes/2/weights", "[2]");
  EXPECT_EQ(AtRest(*TheMesh()).positions[2], Vec3(5, 2, 1));
}

TEST_F(Meshes, ARigidMeshHangsFromTheNearestJointOrStandsStill) {
  file_.Set("/nodes/2", R"({"mesh": 0, "scale": [2, 2, 2]})");
  file_.Set("/nodes/3", R"({"children": [2], "translation": [0, 0, 5]})");
  EXPECT_EQ(Skinned(*TheMesh(), kBent).positions[0], Vec3(2, 0, 5));
  file_.Set("/nodes/1/children", "[3]");
  EXPECT_EQ(Skinned(*TheMesh(), kBent).positions[0], Vec3(0, 3, 5));
  file_.Set("/nodes/1/mesh", 0);
  EXPECT_EQ(Skinned(*TheMesh(), kBent).positions[0], Vec3(0, 2, 0));
  EXPECT_EQ(TheMesh()->name(), "arm");
}

TEST_F(Meshes, StripsAndFansBecomeTrianglesThatFaceOneWay) {
  Blank(5);
  Set("mode", 5);
  EXPECT_THAT(Triangles(), ElementsAre(Triangle{0, 1, 2}, Triangle{1, 3, 2}, Triangle{2, 3, 4}));
  Indices({4, 3, 2, 2, 1, 0});
  EXPECT_THAT(Triangles(), ElementsAre(Triangle{4, 3, 2}, Triangle{2, 0, 1}));
  Set("mode", 6);
  Indices({4, 0, 1, 2});
  EXPECT_THAT(Triangles(), ElementsAre(Triangle{0, 1, 4}, Triangle{1, 2, 4}));
}

TEST_F(Meshes, LinesAreSkippedWithAWarning) {
  Set("mode", 1);
  const MeshedAsset asset = Must(Read());
  EXPECT_TRUE(asset.meshes.empty());
  EXPECT_THAT(asset.source.warnings,
              ElementsAre(HasSubstr("rig.gltf: meshes[0].primitives[0]: it has points or lines")));
}

TEST_F(Meshes, ACharacterConvertsThemWithItsSkeletonAndThenByTheScaleOption) {
  AddMorph();
  file_.Set("/nodes/2/weights", "[1]").Set("/nodes/1/children", "[3]");
  file_.Set("/nodes/3", R"({"mesh": 0, "translation": [0, 0, 5]})");
  const FileSet set{"a/hero.yaml",
                    {{"a/hero.yaml",
                      "skeleton: {file: B/rig.glb, scale: 2, up: +z, forward: +x}\n"
                      "nodes: {lantern: {parent: arm}}"},
                     {"a/b/rig.glb", file_.Glb()}}};
  const MeshedAsset asset = Must(ImportWithMeshes(set, {.scale = 5}));
  ASSERT_EQ(asset.meshes.size(), 2);
  // (x, y, z) becomes 10 (y, z, x).
  const Vertices skinned = AtRest(*asset.meshes[0]);
  EXPECT_TRUE(Near(skinned.positions[2], {20, 10, 30}));
  EXPECT_TRUE(Near(skinned.normals[2], {kHalfRoot2, 0, kHalfRoot2}));
  EXPECT_TRUE(Near(AtRest(*asset.meshes[1]).positions[0], {10, 50, 10}));
}

TEST_F(Meshes, OtherFormatsHaveNone) {
  EXPECT_TRUE(Must(ImportWithMeshes({"a.yaml", {{"a.yaml", "nodes: {a: {}}"}}})).meshes.empty());
  const FileSet bvh{"a.bvh", {{"a.bvh", "HIERARCHY\nROOT a { OFFSET 0 0 0 }"}}};
  EXPECT_TRUE(Must(ImportWithMeshes(bvh)).meshes.empty());
}

TEST_F(Meshes, TwoThreadsSkinOneMeshAndLeaveItAsItWas) {
  const auto mesh = TheMesh();
  const auto skin_often = [&](std::span<const Affine> model, Vec3 expected) {
    for (int i = 0; i < 2000; ++i) ASSERT_EQ(Skinned(*mesh, model).positions[2], expected);
  };
  std::thread other(skin_often, kBent, Vec3(-1, 2, 1));
  skin_often(mesh->skeleton().rest_model(), Vec3(1, 2, 1));
  other.join();
  EXPECT_THAT(mesh->positions(), ElementsAre(Vec3(1, 0, 0), Vec3(1, 1, 0), Vec3(1, 2, 1)));
  EXPECT_THAT(mesh->normals(), ElementsAre(kAxisX, kAxisX, kAxisX));
}

TEST_F(Meshes, AVertexIndexOutOfRangeIsRefusedButImportNeverLooks) {
  Indices({0, 1, 3});
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid,
                    "rig.gltf: meshes[0].primitives[0].indices: element 2 is 3", "has 3 vertices"));
  Set("indices", file_.AddAccessor("SCALAR", 3, Bytes<uint32_t>({0, 1, UINT32_MAX}), kWord));
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid, "element 2"));
  EXPECT_TRUE(file_.Import());
}

TEST_F(Meshes, AJointOutOfRangeIsRefusedUnlessItHasNoWeight) {
  Joints(0, {1, 9, 9, 9, 1, 0, 9, 9, 0, 9, 9, 9});
  EXPECT_EQ(Skinned(*TheMesh(), kBent).positions[2], Vec3(-1, 2, 1));
  Joints(0, {1, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0});
  EXPECT_TRUE(
      Fails(Read(), ErrorCode::kInvalid, "vertex 1: it uses joint 2 of skin 'body', which has 2"));
}

TEST_F(Meshes, NegativeOrMissingWeightsAreRefused) {
  Weights(0, {1, 0, 0, 0, 2, -1, 0, 0, 1, 0, 0, 0});
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid, "vertex 1: it has a weight of -1"));
  file_.Erase("/meshes/0/primitives/0/attributes/WEIGHTS_0");
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid, "attributes.WEIGHTS_0"));
}

TEST_F(Meshes, AnAttributeOfAnotherLengthIsRefused) {
  Vectors("attributes/NORMAL", {1, 0, 0});
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid, "attributes.NORMAL", "3 of 3 are needed"));
}

TEST_F(Meshes, DracoIsRefusedUnlessThePlainVerticesAreThereToo) {
  Set("extensions", R"({"KHR_draco_mesh_compression": {}})");
  EXPECT_TRUE(Read());
  Blank(3);
  EXPECT_TRUE(Fails(Read(), ErrorCode::kInvalid, "Draco compression is not read"));
}

TEST_F(Meshes, AFewBytesCannotAskForTooMuch) {
  Blank(40'000'000);
  EXPECT_TRUE(Fails(Read(), ErrorCode::kOverLimit, "limit of 4194304 vertices"));
  Blank(3);
  const size_t indices = file_.AddAccessor("SCALAR", 100'000'000, "none", kWord);
  Set("indices", indices);
  EXPECT_TRUE(Fails(Read(), ErrorCode::kOverLimit, "limit of 8388608 triangles"));
  Set("targets/65535", "{}");
  EXPECT_TRUE(Fails(Read(), ErrorCode::kOverLimit, "65536 primitives and morph targets"));
}

TEST(Obj, FacesCountPositionsAndNormalsApartAndNamesAreHarmless) {
  const std::vector<Vec3> corners = {{0.5, 0, 0}, kAxisY, kAxisZ};
  const std::vector<Triangle> face = {{0, 2, 1}};
  ObjWriter obj;
  Must(obj.Add("a\nmtllib b\\", corners, {}, face));
  Must(obj.Add("", corners, std::vector<Vec3>(3, kAxisX), face));
  EXPECT_TRUE(
      Fails(obj.Add("far", std::array{Vec3(INFINITY)}, {}, {}), ErrorCode::kInvalid, "far"));
  EXPECT_EQ(obj.text(),
            "o a_mtllib_b_\nv 0.5 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\n"
            "o _\nv 0.5 0 0\nv 0 1 0\nv 0 0 1\nvn 1 0 0\nvn 1 0 0\nvn 1 0 0\nf 4//1 6//3 5//2\n");
}

}  // namespace
}  // namespace posed::test
