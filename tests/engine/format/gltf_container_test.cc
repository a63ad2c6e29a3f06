// JSON, GLB, buffers and extensions.

#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"

namespace posed::test {
namespace {

using ::testing::IsEmpty;

// Returns the warnings.
std::vector<std::string> ExpectLikeClean(const Result<SourceAsset>& result) {
  const SourceAsset asset = Must(result);
  EXPECT_TRUE(asset.clips == Must(GltfBuilder().Import()).clips);
  return asset.warnings;
}

Result<SourceAsset> ImportText(const std::string& text) {
  FileSet set = GltfBuilder().Files();
  set.files[set.main] = text;
  return Import(set);
}

Result<SourceAsset> ImportWith(const std::string& pointer, std::string_view text) {
  return GltfBuilder().Set(pointer, text).Import();
}

TEST(GltfJson, ReadsTheSameHoweverItIsSaved) {
  const std::string text = GltfBuilder().Text();
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& saved : {"\xef\xbb\xbf" + text, Replaced(text, "\n", "\r\n\t"), wide,
                                   "// By hand.\n" + text, text + std::string(3, '\0')}) {
    EXPECT_THAT(ExpectLikeClean(ImportText(saved)), IsEmpty());
  }
  EXPECT_EQ(Must(ImportText(Replaced(text, "root",
                                     "t\xea"
                                     "te")))
                .skeleton->path(0),
            "tête");
}

TEST(GltfJson, SyntaxErrorsGiveTheLineAndTheCause) {
  EXPECT_TRUE(IsInvalid(ImportText("{\n \"a\": [1, x]}"), "rig.gltf: line 2, column 11", "'x]}'"));
  EXPECT_TRUE(IsInvalid(ImportText("{\"a\": [1, 2"), "truncated"));
  EXPECT_TRUE(IsInvalid(ImportText("{\"a\": [NaN]}"), "NaN"));
  EXPECT_TRUE(IsInvalid(ImportText("{\"a\": [1,\n]}"), "line 2", "no comma"));
  EXPECT_TRUE(IsInvalid(ImportText("{\"a\": 1e999}"), "overflow"));
  EXPECT_TRUE(IsInvalid(ImportText("[]"), "must be an object"));
  EXPECT_TRUE(IsInvalid(ImportText("{\"a\": 1}"), "not glTF"));
  EXPECT_TRUE(IsOverLimit(ImportText("{\"a\":" + std::string(1'000'000, '[')), "nested deeper"));
}

TEST(GltfJson, WrongTypesAndIndicesGiveThePlace) {
  struct Case {
    const char *pointer, *json, *message;
  };
  const Case cases[] = {
      {"/animations/0/samplers/0/input", R"("0")",
       "rig.gltf: animations[0].samplers[0].input: expected a whole number from 0, found the text"},
      {"/animations/0/samplers/0/input", "0.5", "input: expected a whole number from 0, found 0.5"},
      {"/animations/0/samplers/0/input", "-1", "input: expected a whole number from 0, found -1"},
      {"/animations/0/samplers/0/input", "2", "input: 2 is out of range: the file has 2 accessors"},
      {"/animations/0/samplers/0/output", "0", "accessors[0] must have 3 numbers, not 1"},
      {"/animations/0/samplers/0/interpolation", R"("BEZIER")", "interpolation: expected LINEAR"},
      {"/animations/0/channels/0", "[]", "animations[0].channels[0]: expected an object"},
      {"/animations/0/channels/0/sampler", "1", "channels[0].sampler: 1 is out of range"},
      {"/animations/0/channels/0/target/node", "2", "target.node: 2 is out of range"},
      {"/animations", "{}", "animations: expected an array, found an object"},
      {"/nodes/0/children/0", "9", "nodes[0].children[0]: 9 is out of range"},
      {"/nodes/1/translation", "[1, 2]", "nodes[1].translation: expected 3 numbers, found 2"},
      {"/nodes/1/translation/1", "null", "nodes[1].translation[1]: expected a number"},
      {"/nodes/1/name", "true", "nodes[1].name: expected text, found true"},
      {"/nodes/1/mesh", "0", "nodes[1].mesh: 0 is out of range"},
      {"/skins/0/joints/0", "7", "skins[0].joints[0]: 7 is out of range"},
      {"/accessors/1/componentType", "1", "accessors[1].componentType: 1 is not"},
      {"/accessors/1/count", "3", "accessors[1]: 3 elements of 12 bytes from byte 0 do not fit"},
      {"/accessors/1/bufferView", "2", "accessors[1].bufferView: 2 is out of range"},
      {"/bufferViews/1/buffer", "1", "bufferViews[1].buffer: 1 is out of range"},
  };
  for (const Case& c : cases) EXPECT_TRUE(IsInvalid(ImportWith(c.pointer, c.json), c.message));
}

TEST(GltfVersion, OneIsNamedAsSuch) {
  EXPECT_TRUE(IsInvalid(ImportWith("/asset/version", R"("1.0")"), "glTF 1.0"));
  EXPECT_TRUE(IsInvalid(ImportText(R"({"nodes": {"a": {}}, "scenes": {"b": {}}})"), "glTF 1.0"));
  EXPECT_TRUE(IsInvalid(ImportBytes("a.glb", GltfBuilder().Glb().replace(4, 1, "\1")), "glTF 1.0"));
  EXPECT_TRUE(IsInvalid(ImportWith("/asset/version", R"("3.0")"), "glTF '3.0' is not read"));
}

TEST(GltfExtensions, RequiredOnesBlockOnlyIfTheyMayChangePoses) {
  GltfBuilder file;
  file.Set("/extensionsRequired", R"(["KHR_draco_mesh_compression", "KHR_mesh_quantization",
      "KHR_materials_new", "KHR_texture_basisu", "KHR_lights_punctual", "ACME_fur"])");
  file.Set("/images/0/uri", R"("../absent.png")");
  EXPECT_TRUE(IsInvalid(file.Import(), "extensionsRequired[5]", "'ACME_fur' is not supported"));
  file.Set("/meshes/0/primitives/0/extensions/ACME_fur", "{}");
  EXPECT_THAT(ExpectLikeClean(file.Import()), IsEmpty());
  file.Set("/accessors/0/extensions/ACME_fur", "{}");
  EXPECT_TRUE(IsInvalid(file.Import(), "'ACME_fur' is not supported"));
}

TEST(GltfBuffers, ReadsDataUris) {
  const auto with_uri = [](std::string_view uri) {
    return ImportWith("/buffers/0/uri", fmt::format("\"{}\"", uri));
  };
  // The floats 0, 1, 1, 2, 3, 4, 5 and 6.
  const std::string base64 = "AAAAAAAAgD8AAIA/AAAAQAAAQEAAAIBAAACgQAAAwEA";
  ExpectLikeClean(with_uri("data:application/octet-stream;base64," + base64 + "="));
  ExpectLikeClean(with_uri("DATA:;base64,\\n" + Replaced(base64, "/", "%2F")));
  EXPECT_TRUE(IsInvalid(with_uri("data:;base64,AA*A"), "buffers[0].uri", "'*', is not base64"));
  EXPECT_TRUE(IsInvalid(with_uri("data:;base64,AAAA"), "truncated"));
}

TEST(GltfBuffers, AWrongLengthIsForgivenUnlessAViewIsCut) {
  for (const char* length : {"4", "4000"}) {
    EXPECT_THAT(ExpectLikeClean(ImportWith("/buffers/0/byteLength", length)),
                WarnsOnce("there are 32 bytes"));
  }
  GltfBuilder file;
  file.AddView("a mesh, never read..");
  FileSet set = file.Files();
  set.files["rig.bin"].pop_back();
  EXPECT_TRUE(IsInvalid(Import(set), "bufferViews[2]", "'rig.bin'", "truncated"));
}

TEST(Glb, ReadsLikeText) {
  EXPECT_THAT(ExpectLikeClean(ImportBytes("rig.glb", GltfBuilder().Glb())), IsEmpty());
}

TEST(Glb, ForgivesAWrongLengthAndMissingPadding) {
  GltfBuilder file;
  EXPECT_THAT(ExpectLikeClean(ImportBytes("rig.glb", file.Glb().replace(8, 2, "\1\1"))),
              WarnsOnce("a length of 257 bytes"));
  std::string text = file.Erase("/buffers/0/uri").Text();
  text.resize(text.size() / 4 * 4 + 5, ' ');
  std::string glb = PackGlb(text, file.buffer());
  EXPECT_THAT(ExpectLikeClean(ImportBytes("rig.glb", glb)), WarnsOnce("not padded"));
  ExpectLikeClean(ImportBytes("rig.glb", glb.insert(20 + text.size(), "   ")));
}

TEST(Glb, CutAnywhereIsCalledTruncated) {
  const std::string glb = GltfBuilder().Glb();
  for (size_t size = 4; size < glb.size(); ++size) {
    EXPECT_TRUE(IsInvalid(ImportBytes("rig.glb", glb.substr(0, size)), "rig.glb", "truncated"))
        << size;
  }
}

}  // namespace
}  // namespace posed::test
