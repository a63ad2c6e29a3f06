#include "engine/format/file_set.h"

#include "engine/asset/limits.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::Key;

class BufferPaths : public ::testing::Test {
 protected:
  // Writes asset/rig.gltf, whose buffer has that URI.
  fs::path WriteRig(std::string_view uri) {
    file.Set("/buffers/0/uri", fmt::format("\"{}\"", uri));
    return folder.Write("asset/rig.gltf", file.Text());
  }

  ScratchFolder folder;
  GltfBuilder file;
};

TEST_F(BufferPaths, ASetHoldsBuffersButNoImages) {
  file.Set("/images/0/uri", R"("skin.png")");
  folder.Write("asset/skin.png", "pixels");
  folder.Write("asset/rig.bin", file.buffer());
  const FileSet set = Must(ReadFileSet(WriteRig("rig.bin")));
  EXPECT_EQ(set.main, "rig.gltf");
  EXPECT_THAT(set.files, ElementsAre(Key("rig.bin"), Key("rig.gltf")));
  EXPECT_EQ(set.files.at("rig.bin"), file.buffer());
}

TEST_F(BufferPaths, AreFoundHoweverTheyAreSpelledOnDiskAndInASet) {
  const std::pair<std::string, std::string> cases[] = {
      {"my%20rig.bin", "my rig.bin"}, {"b rig.bin", "b rig.bin"}, {"c%20d.bin", "c%20d.bin"},
      {"100%.bin", "100%.bin"},       {"./e.bin", "e.bin"},       {"f\\\\g.bin", "f/g.bin"},
      {"Data/H.BIN", "data/h.bin"},   {"%C3%BC.bin", "ü.bin"},    {"x/../i.bin", "i.bin"}};
  for (const auto& [uri, path] : cases) {
    SCOPED_TRACE(uri);
    folder.Write("asset/" + path, file.buffer());
    EXPECT_EQ(Must(Import(Must(ReadFileSet(WriteRig(uri))))).clips.at(0).duration, 1);
    const FileSet nested{"a/rig.gltf", {{"a/rig.gltf", file.Text()}, {"a/" + path, file.buffer()}}};
    EXPECT_EQ(Must(Import(nested)).clips.at(0).duration, 1);
  }
}

TEST_F(BufferPaths, MayNotLeaveTheFolder) {
  const std::string outside = folder.Write("outside.bin", file.buffer());
  const std::string uris[] = {"../outside.bin",
                              "..\\\\outside.bin",
                              "%2e%2e%2Foutside.bin",
                              "a/../../outside.bin",
                              outside,
                              "file://" + outside,
                              "C:\\\\outside.bin",
                              "http://example.invalid/a.bin"};
  for (const std::string& uri : uris) {
    SCOPED_TRACE(uri);
    EXPECT_TRUE(Fails(ReadFileSet(WriteRig(uri)), ErrorCode::kInvalid, "rig.gltf: buffers[0].uri",
                      "leaves the asset's folder"));
    EXPECT_TRUE(IsInvalid(file.Import(), "buffers[0].uri", "leaves the asset's folder"));
  }
  EXPECT_TRUE(Fails(ReadFileSet(WriteRig("rig.bin%00.png")), ErrorCode::kInvalid, "NUL"));
}

TEST_F(BufferPaths, MayFollowASymbolicLinkOnlyWithinTheFolder) {
  const fs::path asset = folder.Write("asset/real.bin", file.buffer()).parent_path();
  const fs::path outside = folder.Write("asset2/rig.bin", file.buffer());
  fs::create_symlink("real.bin", asset / "in.bin");
  fs::create_symlink(outside, asset / "out.bin");
  fs::create_directory_symlink(outside.parent_path(), asset / "door");
  EXPECT_EQ(Must(ReadFileSet(WriteRig("in.bin"))).files.at("in.bin"), file.buffer());
  for (const char* uri : {"out.bin", "OUT.bin", "door/rig.bin"}) {
    EXPECT_TRUE(Fails(ReadFileSet(WriteRig(uri)), ErrorCode::kInvalid, "symbolic link"));
  }
}

TEST_F(BufferPaths, AMissingBufferIsNamed) {
  EXPECT_TRUE(Fails(ReadFileSet(WriteRig("gone.bin")), ErrorCode::kNotFound, "'gone.bin'"));
  EXPECT_TRUE(Fails(file.Import(), ErrorCode::kNotFound, "'gone.bin' is missing"));
}

TEST(ReadFileSet, SaysWhyAFileCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_TRUE(
      Fails(ReadFileSet(folder.path() / "a.glb"), ErrorCode::kNotFound, "a.glb", "no such"));
  EXPECT_TRUE(Fails(ReadFileSet(folder.path()), ErrorCode::kInvalid, "a folder"));
  const fs::path huge = folder.Write("huge.glb", "");
  fs::resize_file(huge, limits::kAssetBytes + 1);
  EXPECT_TRUE(Fails(ReadFileSet(huge), ErrorCode::kOverLimit, "huge.glb", "512 MiB"));
}

TEST(ReadFileSet, LeavesJudgingTheContentsToImport) {
  const ScratchFolder folder;
  EXPECT_TRUE(IsInvalid(Import(Must(ReadFileSet(folder.Write("a.gltf", "{")))), "truncated"));
}

TEST(CheckRelativePath, TakesOnlyPathsThatStayInside) {
  for (const char* path : {"a", "a b/c..d", "..a/b..", "./a"}) EXPECT_TRUE(CheckRelativePath(path));
  for (const char* path : {"", "/a", "\\a", "C:\\a", "..", "../a", "a/../..", "a\\..\\..\\b"}) {
    EXPECT_FALSE(CheckRelativePath(path)) << path;
  }
  EXPECT_FALSE(CheckRelativePath(std::string_view("a\0b", 3)));
  EXPECT_TRUE(CheckRelativePath(std::string(limits::kPathBytes, 'a')));
  EXPECT_FALSE(CheckRelativePath(std::string(limits::kPathBytes + 1, 'a')));
}

}  // namespace
}  // namespace posed::test
