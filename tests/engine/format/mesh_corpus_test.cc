// The meshes of real files. The corpus has no skinned vertices, so these compare ways to one
// result.

#include <algorithm>
#include <filesystem>

#include <glm/common.hpp>

#include "engine/asset/animation.h"
#include "engine/pose/evaluator.h"
#include "tests/engine/format/mesh_fixture.h"
#include "tests/support/corpus.h"
#include "tests/support/near.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;

MeshedAsset Load(std::string_view file) {
  return Must(ImportWithMeshes(Must(ReadFileSet(CorpusPath(file)))));
}

// All its meshes as one.
Vertices InClip(const MeshedAsset& asset, std::string_view name, double seconds) {
  const Skeleton& skeleton = *asset.source.skeleton;
  const auto clip = std::ranges::find(asset.source.clips, name, &Clip::name);
  if (clip == asset.source.clips.end()) throw std::runtime_error("no such clip");
  const auto animation = Must(Animation::Create(skeleton, *clip));
  const Pose pose = SamplePose(skeleton, animation->baked(), FromSeconds(seconds));
  Vertices all;
  for (const auto& mesh : asset.meshes) {
    const Vertices part = Skinned(*mesh, pose.model, pose.curves);
    all.positions.insert(all.positions.end(), part.positions.begin(), part.positions.end());
    all.normals.insert(all.normals.end(), part.normals.begin(), part.normals.end());
  }
  return all;
}

std::pair<Vec3, Vec3> Bounds(std::span<const Vec3> points) {
  Vec3 low = points.front(), high = low;
  for (const Vec3 point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  return {low, high};
}

TEST(MeshCorpus, EveryGltfHasMeshesButTheOneInDraco) {
  POSED_NEEDS_CORPUS();
  int read = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(CorpusPath())) {
    if (file.extension() != ".gltf" && file.extension() != ".glb") continue;
    SCOPED_TRACE(file.string());
    const Result<MeshedAsset> asset = ImportWithMeshes(Must(ReadFileSet(file)));
    if (file.filename() == "CesiumMan-draco.glb") {
      EXPECT_TRUE(Fails(asset, ErrorCode::kInvalid, "CesiumMan-draco.glb: meshes[0]", "Draco"));
      continue;
    }
    ASSERT_TRUE(asset) << asset.error().message;
    EXPECT_FALSE(asset->meshes.empty());
    for (const auto& mesh : asset->meshes) {
      const Vertices rest = AtRest(*mesh);
      for (const Vec3 position : rest.positions) ASSERT_TRUE(IsFinite(position));
      for (const Vec3 normal : rest.normals) ASSERT_NEAR(glm::length(normal), 1, 1e-6);
    }
    ++read;
  }
  EXPECT_GT(read, 0);
}

TEST(MeshCorpus, CharactersThatRestInTheirBindPoseKeepTheirVertices) {
  POSED_NEEDS_CORPUS();
  for (const std::string_view file : {kQuaternius, {"characters/kaykit/Knight.glb"}}) {
    int skinned = 0;
    for (const auto& mesh : Load(file).meshes) {
      if (!std::holds_alternative<SkinWeights>(mesh->rigging())) continue;
      const Vertices rest = AtRest(*mesh);
      for (size_t i = 0; i < rest.positions.size(); ++i) {
        ASSERT_TRUE(Near(rest.positions[i], mesh->positions()[i])) << file;
        ASSERT_TRUE(Near(rest.normals[i], mesh->normals()[i], 1e-3)) << file;
      }
      ++skinned;
    }
    EXPECT_GT(skinned, 0) << file;
  }
}

// Compression reorders the vertices, and folds their quantization into the inverse binds.
TEST(MeshCorpus, ACompressedCharacterFillsTheSameBoxAsThePlainOne) {
  POSED_NEEDS_CORPUS();
  constexpr double kTime = 1.0 / 6;  // A key of both: one has 24 a second, and the other 30.
  const auto plain = Bounds(InClip(Load(kQuaternius), "Sprint_Loop", kTime).positions);
  const auto packed = Bounds(
      InClip(Load("gltf/compressed/Quaternius-meshopt.glb"), "Sprint_Loop", kTime).positions);
  EXPECT_TRUE(Near(packed.first, plain.first, 0.005));
  EXPECT_TRUE(Near(packed.second, plain.second, 0.005));
}

// The robot has skinned meshes, rigid ones and morph targets.
TEST(MeshCorpus, ConvertingAndThenSkinningEqualsSkinningAndThenConverting) {
  POSED_NEEDS_CORPUS();
  FileSet set = Must(ReadFileSet(CorpusPath("characters/RobotExpressive.glb")));
  const Vertices plain = InClip(Must(ImportWithMeshes(set)), "Running", 0.3);
  set.main = "robot.yaml";
  set.files[set.main] = "skeleton: {file: RobotExpressive.glb, scale: 0.5, up: +z, forward: -y}";
  const Vertices converted = InClip(Must(ImportWithMeshes(set)), "Running", 0.3);

  ASSERT_FALSE(plain.positions.empty());
  ASSERT_EQ(converted.positions.size(), plain.positions.size());
  const auto turn = [](Vec3 v) { return Vec3(v.x, v.z, -v.y); };
  for (size_t i = 0; i < plain.positions.size(); ++i) {
    ASSERT_TRUE(Near(converted.positions[i], turn(plain.positions[i]) * 0.5F, 0.002));
    ASSERT_TRUE(Near(converted.normals[i], turn(plain.normals[i]), 0.01));
  }
}

}  // namespace
}  // namespace posed::test
