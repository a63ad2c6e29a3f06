#include "engine/format/import.h"

#include <cmath>

#include "engine/asset/limits.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;

TEST(Import, TellsTheFormatByContentFirst) {
  EXPECT_EQ(Must(ImportBytes("a.glb", kBvh)).skeleton->path(0), "Hips");
  EXPECT_EQ(Must(ImportBytes("a.fbx", GltfBuilder().Glb())).skeleton->path(0), "root");
  EXPECT_TRUE(IsInvalid(ImportBytes("a.BVH", "hello"), "a.BVH:1: expected 'ROOT'"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", "hello"), "does not start with 'glTF'"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.txt", "hello"), "not a glTF, GLB, BVH or TML"));
}

TEST(Import, SaysWhatOtherFilesAre) {
  for (const auto& [name, bytes] : {std::pair{"a.glb", "Kaydara FBX Binary  "},
                                    {"a.bvh", "; FBX 7.4.0 project file\n"},
                                    {"a.FBX", "hello"}}) {
    EXPECT_TRUE(IsInvalid(ImportBytes(name, bytes), name, "an FBX file", "export it as glTF"));
  }
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", ""), "a.glb: the file is empty"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.bvh", "\xef\xbb\xbf\r\n"), "the file is empty"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", "\n<!doctype html>"), "web page"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", "\x1f\x8b\x08"), "gzip"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", "PK\x03\x04"), "zip archive"));
}

TEST(Import, KnowsAGitLfsPointerAsTheFileOrItsBuffer) {
  for (const char* path : {"rig.gltf", "rig.bin"}) {
    FileSet set = GltfBuilder().Files();
    set.files[path] = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 32\n";
    EXPECT_TRUE(IsInvalid(Import(set), path, "Git LFS pointer"));
  }
}

TEST(Import, ChecksTheSetItself) {
  FileSet set{"a.bvh", {}};
  EXPECT_TRUE(Fails(Import(set), ErrorCode::kNotFound, "a.bvh", "not among"));
  set.files = {{"a.bvh", std::string(kBvh)}, {"../b", ""}};
  EXPECT_TRUE(IsInvalid(Import(set), "'../b' leaves"));
  for (size_t i = 0; i < limits::kAssetFiles; ++i) set.files[std::to_string(i)];
  EXPECT_TRUE(IsOverLimit(Import(set), "4098 files"));
}

TEST(Import, ScaleMultipliesEveryLengthAndNothingElse) {
  GltfBuilder file;
  file.Set("/skins/0/joints/0", 1).Set("/nodes/1/scale", "[3, 3, 3]");
  file.Set("/skins/0/inverseBindMatrices",
           file.AddAccessor("MAT4", 1, Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1})));
  file.Animate("translation", {0}, {1, 2, 3, 4, 5, 6, 7, 8, 9}, "CUBICSPLINE");
  const SourceAsset asset = Must(Import(file.Files(), {.scale = 2}));
  EXPECT_EQ(asset.skeleton->joints()[1].rest, (Transform{{0, 2, 0}, kNoRotation, Vec3(3)}));
  EXPECT_EQ(asset.skeleton->inverse_binds()[1], (Affine{.origin = {0, -2, 0}}));
  EXPECT_EQ(asset.skeleton->skins()[0].inverse_binds[0], (Affine{.origin = {0, -2, 0}}));
  EXPECT_THAT(asset.clips[0].tracks[0].values, ElementsAre(2, 4, 6, 8, 10, 12, 14, 16, 18));

  file.Animate("scale", {0}, {1, 2, 3});
  EXPECT_THAT(Must(Import(file.Files(), {.scale = 2})).clips[0].tracks[0].values,
              ElementsAre(1, 2, 3));
  for (const double scale : {0.0, -1.0, double{NAN}, double{INFINITY}}) {
    EXPECT_TRUE(IsInvalid(Import(file.Files(), {scale}), "the scale is"));
  }
}

TEST(IsImportable, GoesByExtensionInAnyCase) {
  for (const char* name : {"a.gltf", "b/a.GLB", "a.b.Bvh"}) EXPECT_TRUE(IsImportable(name)) << name;
  for (const char* name : {"a.bin", "a.fbx", "glb", "a.glb/b", "a.glb.json", "b/._a.glb"}) {
    EXPECT_FALSE(IsImportable(name)) << name;
  }
}

}  // namespace
}  // namespace posed::test
