// An input is a GLB file; or else JSON and then, after a NUL, its buffer. So the JSON can change
// its length, which in a GLB would only give a bad header.

#include <meshoptimizer.h>

#include "engine/format/export.h"
#include "engine/format/glb.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/subjects.h"
#include "tests/fuzz/target.h"
#include "tests/support/results.h"

namespace posed::fuzz {
namespace {

using test::Floats;
using test::GltfBuilder;

Status RunGltf(std::string_view input) {
  const size_t nul = input.find('\0');
  if (gltf::IsGlb(input) || nul == input.npos) {
    return Load({"rig.gltf", {{"rig.gltf", std::string(input)}}});
  }
  const std::string buffer(input.substr(nul + 1));
  return Load(
      {"rig.glb", {{"rig.glb", gltf::JoinGlb(input.substr(0, nul), buffer)}, {"rig.bin", buffer}}});
}

std::string MutateGltf(std::string_view input, std::mt19937& random) {
  const std::string_view json = input.substr(0, input.find('\0'));
  return MutateText(json, random).append(input.substr(json.size()));
}

std::string Opened(const std::string& glb) {
  format::Warnings warnings;
  const gltf::Chunks chunks = test::Must(gltf::SplitGlb(glb, warnings));
  return (std::string(chunks.json) + '\0').append(chunks.binary.value_or(""));
}

std::string SkinnedAndMorphed() {
  GltfBuilder file;
  const auto primitive = [&](std::string_view place, size_t accessor) {
    file.Set(fmt::format("/meshes/0/primitives/0/{}", place), accessor);
  };
  file.Set("/nodes/2", R"({"name": "skin", "mesh": 0, "skin": 0, "weights": [0.5]})");
  file.Set("/nodes/3", R"({"name": "hat", "mesh": 0,
                          "matrix": [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1]})");
  file.Set("/skins/0", R"({"name": "body", "joints": [1]})");
  file.Set("/skins/0/inverseBindMatrices",
           file.AddAccessor("MAT4", 1, Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1})));
  const size_t points = file.AddAccessor("VEC3", 3, Floats({1, 0, 0, 0, 1, 0, 0, 0, 1}));
  for (const char* place : {"attributes/POSITION", "attributes/NORMAL", "targets/0/POSITION"}) {
    primitive(place, points);
  }
  primitive("attributes/JOINTS_0", file.AddAccessor("VEC4", 3, std::string(12, '\0'), 5121));
  const size_t weights = file.AddAccessor("VEC4", 3, std::string(12, '\x40'), 5121);
  file.Set(fmt::format("/accessors/{}/normalized", weights), "true");
  primitive("attributes/WEIGHTS_0", weights);
  primitive("indices", file.AddAccessor("SCALAR", 3, test::Bytes<uint16_t>({0, 1, 2}), 5123));
  primitive("mode", 5);
  primitive("material", 0);
  file.Set("/materials/0/pbrMetallicRoughness/baseColorFactor", "[1, 0.5, 0, 1]");
  file.Animate("weights", {0, 0.2F}, {0, 1, 2, 3, 4, 5}, "CUBICSPLINE");
  file.Set("/animations/0/channels/0/target/node", 2);
  return file.Glb();
}

std::string SparseAndPointed() {
  GltfBuilder file;
  file.Set("/accessors/1/sparse", R"({"count": 1, "values": {"bufferView": 1},
                                      "indices": {"bufferView": 0, "componentType": 5121}})");
  file.Set("/bufferViews/1/byteStride", 12);
  file.Set("/scenes", R"([{"nodes": [0]}])");
  file.Set("/animations/0/channels/1", R"({"sampler": 0, "target": {"path": "pointer", "extensions":
      {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}}})");
  return file.Text() + '\0' + file.buffer();
}

// The vertex codec has a version that libmeshoptimizer writes, and a newer one that Posed reads.
std::string Compressed(bool newer) {
  const std::string keys = test::Bytes<uint32_t>({7, 0x01000007, 0xff000007, 0x00ffffff, 0, 1});
  std::string stream(meshopt_encodeVertexBufferBound(2, 12), '\0');
  stream.resize(meshopt_encodeVertexBuffer(reinterpret_cast<uint8_t*>(stream.data()), stream.size(),
                                           keys.data(), 2, 12));
  if (newer) stream = "\xa1\xaa\xaa\xaa" + std::string(24, '\0');  // Every difference is zero.
  GltfBuilder file;
  const size_t offset = file.buffer().size();
  file.AddView(stream);
  file.Set("/extensionsRequired", R"(["KHR_meshopt_compression"])");
  file.Set("/buffers/1/extensions/KHR_meshopt_compression/fallback", "true");
  file.Set("/bufferViews/1/buffer", 1);
  file.Set("/bufferViews/1/extensions/KHR_meshopt_compression",
           fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}, "count": 2,
                            "byteStride": 12, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}})",
                       offset, stream.size()));
  return file.Glb();
}

std::vector<Seed> GltfSeeds() {
  const std::string exported = test::Must(Export(SmallAsset(), "a.glb")).bytes;
  return {{"exported_glb", exported},
          {"exported", Opened(exported)},
          {"exported_with_a_data_uri", test::Must(Export(SmallAsset(), "a.gltf")).bytes},
          {"skinned_and_morphed", Opened(SkinnedAndMorphed())},
          {"sparse_and_pointed", SparseAndPointed()},
          {"meshopt_0", Opened(Compressed(false))},
          {"meshopt_1", Opened(Compressed(true))}};
}

}  // namespace

const Target kGltf = {"gltf", RunGltf, GltfSeeds, MutateGltf};

}  // namespace posed::fuzz
