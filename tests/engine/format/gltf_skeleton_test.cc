#include "engine/asset/limits.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class GltfSkeleton : public ::testing::Test {
 protected:
  // These import the file as it now is.
  SkeletonDefinition Definition() const { return Must(file.Import()).skeleton->definition(); }
  std::vector<std::string> Warnings() const { return Must(file.Import()).warnings; }
  std::vector<int> Nodes() const {
    std::vector<int> nodes;
    for (const Joint& joint : Definition().joints) nodes.push_back(joint.node.value());
    return nodes;
  }

  GltfBuilder file;
};

TEST_F(GltfSkeleton, IsSkinJointsAnimatedNodesAndTheirAncestorsDepthFirst) {
  file.Set("/nodes",
           R"([{"name": "prop"}, {}, {}, {"children": [2]}, {"children": [3, 0, 1]}, {}])");
  file.Set("/skins/0", R"({"joints": [2]})");
  EXPECT_THAT(Nodes(), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(Must(file.Import()).skeleton->parents(), ElementsAre(kNoJoint, 0, 1, 0));
  file.Erase("/skins").Erase("/animations");
  EXPECT_THAT(Nodes(), ElementsAre(4, 3, 2, 0, 1, 5));
}

TEST_F(GltfSkeleton, IsNamedForItsSkinOrElseItsFile) {
  EXPECT_EQ(Definition().name, "rig");
  file.Set("/skins/0", R"({"name": "Armature", "joints": [0]})");
  EXPECT_EQ(Definition().name, "Armature");
}

TEST_F(GltfSkeleton, AJointTakesItsInverseBindFromItsFirstSkin) {
  const size_t matrix =
      file.AddAccessor("MAT4", 1, Floats({2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1}));
  file.Set("/skins", R"([{"joints": [1]}, {"joints": [1, 0]}])");
  file.Set("/skins/0/inverseBindMatrices", matrix);
  const SkeletonDefinition skeleton = Definition();
  EXPECT_EQ(skeleton.joints[1].inverse_bind, (Affine{.x = {2, 0, 0}, .origin = {4, 5, 6}}));
  EXPECT_THAT(skeleton.skins.at(1).joints, ElementsAre(1, 0));
  EXPECT_EQ(skeleton.skins[1].inverse_binds[0], Affine{});
  file.Set("/skins/1/inverseBindMatrices", matrix);
  EXPECT_TRUE(IsInvalid(file.Import(), "skins[1].inverseBindMatrices", "each of 2 joints"));
}

TEST_F(GltfSkeleton, DecomposesAMatrix) {
  file.Set("/nodes/0/matrix", "[0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1]");
  const Transform rest = Definition().joints[0].rest;
  EXPECT_EQ(rest.translation, Vec3(5, 6, 7));
  EXPECT_EQ(rest.scale, Vec3(2, 3, 4));
  EXPECT_TRUE(Near(rest.rotation * kAxisX, kAxisY));
  EXPECT_THAT(Warnings(), IsEmpty());
  file.Set("/nodes/0/matrix/1", 1).Set("/nodes/0/matrix/0", 1);
  EXPECT_THAT(Warnings(), WarnsOnce("shear"));
}

TEST_F(GltfSkeleton, CurvesTakeNamesFromTheMeshAndRestFromTheNodeFirst) {
  file.Set("/meshes/0", R"({"primitives": [{"targets": [{}, {}]}], "weights": [0.25, 0.5],
                            "extras": {"targetNames": ["smile"]}})");
  file.Set("/nodes/1/mesh", 0);
  const std::vector<Curve> curves = Definition().curves;
  ASSERT_EQ(curves.size(), 2U);
  EXPECT_EQ(curves[0].name, "smile");
  EXPECT_EQ(curves[1].name, "morph1");
  EXPECT_EQ(curves[1].joint, 1);
  EXPECT_EQ(curves[1].rest, 0.5);
  file.Set("/nodes/1/weights", "[1, 0.75]").Set("/meshes/0/extras", R"("anything")");
  EXPECT_EQ(Definition().curves.at(1).rest, 0.75);
}

TEST_F(GltfSkeleton, TakesWholeFloatsAsIndicesAndANodeInTwoScenes) {
  file.Set("/nodes/0/children", "[1.0]").Set("/scenes", R"([{"nodes": [0]}, {"nodes": [0]}])");
  EXPECT_THAT(Nodes(), ElementsAre(0, 1));
  EXPECT_THAT(Warnings(), IsEmpty());
}

TEST_F(GltfSkeleton, ForgivesAChildListedTwiceAndAZeroRotation) {
  file.Set("/nodes/0/children", "[1, 1]");
  EXPECT_THAT(Nodes(), ElementsAre(0, 1));
  EXPECT_THAT(Warnings(), WarnsOnce("listed twice"));
  file.Set("/nodes/0/children", "[1]").Set("/nodes/1/rotation", "[0, 0, 0, 0]");
  EXPECT_EQ(Definition().joints[1].rest.rotation, kNoRotation);
  EXPECT_THAT(Warnings(), WarnsOnce("unit length"));
}

TEST_F(GltfSkeleton, RefusesWhatIsNoTree) {
  file.Set("/nodes", R"([{"children": [1]}, {"children": [0]}])");
  EXPECT_TRUE(IsInvalid(file.Import(), "rig.gltf: nodes[0]", "cycle"));
  file.Set("/nodes", R"([{"children": [1]}, {"children": [2]}, {"children": [1]}])");
  EXPECT_TRUE(IsInvalid(file.Import(), "nodes[2].children[0]", "cycle"));
  file.Set("/nodes", R"([{"children": [1]}, {}, {"children": [1]}])");
  EXPECT_TRUE(IsInvalid(file.Import(), "node 1 has two parents, nodes 0 and 2"));
  file.Erase("/nodes").Erase("/animations");
  EXPECT_TRUE(IsInvalid(file.Import(), "no nodes"));
}

TEST_F(GltfSkeleton, RefusesTooManyJointsButNotManyOtherNodes) {
  for (size_t i = 0; i < limits::kJoints; ++i) file.Set("/nodes/-", "{}");
  EXPECT_THAT(Nodes(), ElementsAre(0, 1));
  file.Erase("/animations");
  EXPECT_TRUE(IsOverLimit(file.Import(), "4098 joints"));
}

TEST_F(GltfSkeleton, RefusesJointsNestedTooDeeply) {
  for (size_t i = 1; i < 1000; ++i) file.Set(fmt::format("/nodes/{}/children/0", i), i + 1);
  file.Set("/nodes/-", "{}").Set("/animations/0/channels/0/target/node", 1000);
  EXPECT_TRUE(IsOverLimit(file.Import(), "nested deeper"));
}

}  // namespace
}  // namespace posed::test
