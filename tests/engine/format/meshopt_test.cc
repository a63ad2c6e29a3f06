#include "engine/format/meshopt.h"

#include <meshoptimizer.h>

#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"

namespace posed::test {
namespace {

using gltf::DecodeMeshopt;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

std::string Encode(std::string_view elements, size_t stride) {
  const size_t count = elements.size() / stride;
  std::string stream(meshopt_encodeVertexBufferBound(count, stride), '\0');
  stream.resize(meshopt_encodeVertexBuffer(reinterpret_cast<uint8_t*>(stream.data()), stream.size(),
                                           elements.data(), count, stride));
  return stream;
}

// Moves a view's contents to a compressed stream, and leaves it pointing at a buffer with no URI.
void Compress(GltfBuilder& file, size_t view, std::string_view extension, std::string_view stream,
              std::string_view layout) {
  const size_t offset = file.buffer().size();
  file.AddView(stream);
  file.Set("/extensionsRequired/-", fmt::format("\"{}\"", extension));
  file.Set(fmt::format("/buffers/1/extensions/{}/fallback", extension), "true");
  file.Set(fmt::format("/bufferViews/{}/buffer", view), 1);
  file.Set(fmt::format("/bufferViews/{}/extensions/{}", view, extension),
           fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {},
                            "mode": "ATTRIBUTES", {}}})",
                       offset, stream.size(), layout));
}

std::vector<float> Values(const GltfBuilder& file) {
  return Must(file.Import()).clips.at(0).tracks.at(0).values;
}

std::string Octets(std::initializer_list<uint8_t> values) { return Bytes(values); }

// A version 1 stream of four-byte elements.
std::string Version1(std::initializer_list<uint8_t> blocks, std::initializer_list<uint8_t> baseline,
                     uint8_t mode) {
  return "\xa1" + Octets(blocks) + std::string(19, '\0') + Octets(baseline) + Octets({mode});
}

TEST(Meshopt, DecodesEitherExtensionWithTheExponentialFilter) {
  for (const char* extension : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    // A mantissa of 24 bits under a signed exponent of 8.
    const std::string packed = Bytes<uint32_t>({7, 0x01000007, 0xff000007, 0x00ffffff, 0, 1});
    GltfBuilder file;
    Compress(file, 1, extension, Encode(packed, 12),
             R"("count": 2, "byteStride": 12, "filter": "EXPONENTIAL")");
    EXPECT_THAT(Values(file), ElementsAre(7, 14, 3.5, -1, 0, 1));
  }
}

TEST(Meshopt, DecodesTheQuaternionFilter) {
  const std::vector<float> rotation{0, 0.6F, 0, 0.8F};
  std::string packed(8, '\0');
  meshopt_encodeFilterQuat(packed.data(), 1, 8, 16, rotation.data());
  GltfBuilder file;
  file.Animate("rotation", {0}, {0, 0, 0, 1});
  file.Set("/accessors/3/componentType", 5122).Set("/accessors/3/normalized", "true");
  Compress(file, 3, "EXT_meshopt_compression", Encode(packed, 8),
           R"("count": 1, "byteStride": 8, "filter": "QUATERNION")");
  EXPECT_THAT(Values(file), Pointwise(FloatNear(1e-4F), rotation));
}

TEST(Meshopt, DecodesOnlyTheViewsThatAreNeeded) {
  GltfBuilder file;
  const size_t mesh = file.AddView("....");
  Compress(file, mesh, "EXT_meshopt_compression", "rubbish", R"("count": 2, "byteStride": 12)");
  EXPECT_THAT(Values(file), ElementsAre(1, 2, 3, 4, 5, 6));
  file.Set("/accessors/1/bufferView", mesh);
  EXPECT_TRUE(IsInvalid(file.Import(), "bufferViews[2].extensions.EXT_meshopt", "corrupt"));
  file.Set("/bufferViews/2/extensions/EXT_meshopt_compression/count", size_t{1} << 40);
  EXPECT_TRUE(IsOverLimit(file.Import(), "bufferViews[2]", "decoded views"));
}

TEST(Meshopt, AStreamGetsNoMoreMemoryThanItCouldFill) {
  constexpr size_t kBlocks = 1000;
  const std::string unchanging = "\xa1" + std::string(kBlocks, '\xaa') + std::string(24, '\0');
  EXPECT_EQ(Must(DecodeMeshopt(unchanging, {256 * kBlocks, 4})).size(), 1024 * kBlocks);
  EXPECT_TRUE(Fails(DecodeMeshopt(unchanging, {100'000'000, 4}), ErrorCode::kInvalid,
                    "1025 bytes cannot hold 100000000 elements"));
}

TEST(Meshopt, RefusesLayoutsThatTheExtensionForbids) {
  const std::string stream = Encode(std::string(24, 'x'), 12);
  for (const gltf::MeshoptLayout& layout : {gltf::MeshoptLayout{2, 0},
                                            {2, 6},
                                            {2, 260},
                                            {2, 12, "INDICES"},
                                            {2, 2, "TRIANGLES"},
                                            {2, 12, "ATTRIBUTES", "QUATERNION"},
                                            {2, 12, "ATTRIBUTES", "OCTAHEDRAL"}}) {
    EXPECT_TRUE(Fails(DecodeMeshopt(stream, layout), ErrorCode::kInvalid, "cannot"));
  }
}

TEST(Meshopt, Version1ReadsEachControlMode) {
  // Zigzag deltas 1, 2, 3 and 4 stand for -1, 1, -2 and 2.
  const std::string stream =
      Version1({0b11'10'01'00,                 // The control modes of bytes 3 to 0.
                0b01, 0b10, 0, 4,              // One bit each, lowest first: 0, then 4 by escape.
                0b01, 0b10'01'00'00, 0, 0, 0,  // Two bits each, highest first: 2 and 1.
                3, 3},                         // Byte 2 stores nothing, and byte 3 is literal.
               {10, 20, 30, 1}, 0);
  EXPECT_EQ(Must(DecodeMeshopt(stream, {2, 4})), Octets({10, 21, 30, 255, 12, 20, 30, 253}));
  for (size_t size = 0; size < stream.size(); ++size) {
    EXPECT_FALSE(DecodeMeshopt(stream.substr(0, size), {2, 4})) << size;
  }
}

TEST(Meshopt, Version1ReadsEachChannelMode) {
  const auto decode = [](uint8_t mode) {
    return DecodeMeshopt(Version1({0xff, 2, 0, 1, 0}, {0xff, 0, 0, 0}, mode), {1, 4});
  };
  EXPECT_EQ(Must(decode(0)), Octets({0, 0, 0xff, 0}));     // Bytes wrap alone.
  EXPECT_EQ(Must(decode(1)), Octets({0, 1, 0xff, 0xff}));  // Pairs carry.
  EXPECT_EQ(Must(decode(0x82)), Octets({0xff, 1, 0, 2}));  // Turned back eight bits, then XOR.
  EXPECT_TRUE(Fails(decode(3), ErrorCode::kInvalid, "corrupt"));
}

}  // namespace
}  // namespace posed::test
