// Whatever is done to a file, importing it gives a sound asset or an error that names the file.

#include <random>

#include "engine/format/meshopt.h"
#include "tests/engine/format/gltf_builder.h"
#include "tests/engine/format/samples.h"
#include "tests/support/corpus.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

// Uses most of what the reader knows.
std::string RichGlb() {
  GltfBuilder file;
  file.Set("/skins/0", R"({"joints": [1], "inverseBindMatrices": 2})");
  file.AddAccessor("MAT4", 1, Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}));
  file.Set("/nodes/0/matrix", "[0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1]");
  file.Set("/meshes/0", R"({"primitives": [{"targets": [{}]}], "weights": [0.5]})");
  file.Set("/nodes/1/mesh", 0);
  file.Set("/accessors/1/sparse", R"({"count": 1, "values": {"bufferView": 2},
                                      "indices": {"bufferView": 0, "componentType": 5121}})");
  file.Animate("weights", {-1, 1, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8}, "CUBICSPLINE");
  file.Set("/animations/0/samplers/1", R"({"input": 0, "output": 1})");
  file.Set("/animations/0/channels/1", R"({"sampler": 1, "target": {"node": 1, "path": "scale"}})");
  return file.Glb();
}

// Changing a digit keeps the syntax, so the damage gets further than a random byte's.
void Damage(std::string& bytes, std::mt19937& random) {
  const size_t at = random() % bytes.size();
  const size_t digit = bytes.find_first_of("0123456789", at);
  const auto kind = random() % 8;
  if (kind == 0) {
    bytes.resize(at + 1);
  } else if (kind == 1) {
    bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 16));
  } else if (kind < 4 || digit == std::string::npos) {
    bytes[at] = static_cast<char>(random());
  } else {
    bytes[digit] = static_cast<char>('0' + random() % 10);
  }
}

void ExpectSurvival(const std::string& name, const std::string& clean, int rounds) {
  ASSERT_TRUE(ImportBytes(name, clean));
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = clean;
    for (int i = 0; i <= round % 3; ++i) Damage(bytes, random);
    const Result<SourceAsset> asset = ImportBytes(name, bytes);
    if (!asset) {
      ASSERT_TRUE(asset.error().message.starts_with(name + ":")) << asset.error().message;
      ++refused;
      continue;
    }
    for (const Clip& clip : asset->clips) {
      ASSERT_TRUE(Validate(clip)) << round;
      for (const Track& track : clip.tracks) {
        ASSERT_TRUE(asset->skeleton->FindPath(track.target.path)) << round;
        ASSERT_FALSE(track.times.empty()) << round;
      }
    }
  }
  // Both outcomes show that the damage is neither too light nor too heavy to test anything.
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

TEST(Damage, ToBvhIsSurvived) { ExpectSurvival("a.bvh", std::string(kBvh), 5000); }

TEST(Damage, ToGlbIsSurvived) { ExpectSurvival("a.glb", RichGlb(), 3000); }

TEST(Damage, ToRealFilesIsSurvived) {
  POSED_NEEDS_CORPUS();
  ExpectSurvival("a.glb", ReadFile(CorpusPath("gltf/compressed/Fox-meshopt.glb")), 200);
  ExpectSurvival("a.gltf", ReadFile(CorpusPath("gltf/khronos/SimpleSkin.gltf")), 500);
}

TEST(Damage, RandomMeshoptStreamsDecodeInFullOrNotAtAll) {
  std::mt19937 random(2);
  int decoded = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string stream = "\xa1";
    for (auto size = random() % 48; size > 0; --size) stream += static_cast<char>(random());
    stream += '\0';  // A valid channel mode.
    const gltf::MeshoptLayout layout{.count = random() % 20, .stride = 4 + random() % 2 * 4};
    if (const Result<std::string> elements = gltf::DecodeMeshopt(stream, layout)) {
      ASSERT_EQ(elements->size(), layout.count * layout.stride);
      ++decoded;
    }
  }
  EXPECT_GT(decoded, 0);
}

}  // namespace
}  // namespace posed::test
