#include <filesystem>

#include <gmock/gmock.h>

#include "tests/engine/format/gltf_builder.h"
#include "tests/support/process.h"

namespace posed::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// A triangle on the arm, which rests at (0, 1, 0). The clip "wave" takes that from (1, 2, 3) to
// (4, 5, 6) in a second, and "hold" is a mirror in X.
class MeshCommand : public ::testing::Test {
 protected:
  MeshCommand() {
    GltfBuilder file;
    file.Set("/meshes/0/primitives/0/attributes/POSITION",
             file.AddAccessor("VEC3", 3, Floats({0, 0, 0, 1, 0, 0, 0, 1, 0})));
    file.Set("/nodes/1/mesh", 0);
    file.Set("/animations/1", R"({"name": "hold", "samplers": [{"input": 0}],
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]})");
    file.Set("/animations/1/samplers/0/output",
             file.AddAccessor("VEC3", 2, Floats({-1, 1, 1, -1, 1, 1})));
    model_ = folder_.Write("rig.glb", file.Glb());
  }

  std::vector<std::string> With(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"mesh", model_, out_});
    return flags;
  }

  std::string Written(const Exit& exit) const { return exit.code == 0 ? ReadFile(out_) : exit.err; }

  ScratchFolder folder_;
  std::string model_;
  std::string out_ = folder_.path() / "posed.obj";
};

constexpr std::string_view kMirrored = "o arm\nv 0 1 0\nv -1 1 0\nv 0 2 0\nf 1 3 2\n";

TEST_F(MeshCommand, WritesTheRestPoseOrAMomentOfAClip) {
  EXPECT_EQ(Written(Posectl(With({"--scale", "2"}))),
            "o arm\nv 0 2 0\nv 2 2 0\nv 0 4 0\nf 1 2 3\n");
  EXPECT_EQ(Written(Posectl(With({"--clip", "wave", "--time", "9"}))),
            "o arm\nv 4 5 6\nv 5 5 6\nv 4 6 6\nf 1 2 3\n");
  const Exit exit = Posectl(With({"--clip-index", "1", "--json"}));
  EXPECT_EQ(Written(exit), kMirrored);
  EXPECT_THAT(exit.out, HasSubstr(R"("meshes": ["arm"], "vertices": 3, "triangles": 1)"));
}

TEST_F(MeshCommand, TakesALiveActorsPoseIfTheSkeletonsAgree) {
  const Daemon daemon;
  ASSERT_EQ(daemon.Posectl({"upload", model_}).code, 0);
  ASSERT_EQ(daemon.Posectl({"world", "create", "w", "--stepped"}).code, 0);
  ASSERT_EQ(daemon.Posectl({"spawn", "w", "1", "rig", "--play", "hold"}).code, 0);
  ASSERT_EQ(daemon.Posectl({"world", "step", "w"}).code, 0);
  EXPECT_EQ(Written(daemon.Posectl(With({"--world", "w", "--actor", "1"}))), kMirrored);
  EXPECT_THAT(Written(daemon.Posectl(With({"--world", "w", "--actor", "1", "--scale", "2"}))),
              AllOf(HasSubstr("differs from that of actor 1"), HasSubstr("'rig'")));
}

TEST_F(MeshCommand, WritesNothingWhenItFails) {
  EXPECT_THAT(Posectl(With({"--clip", "wav"})).err, HasSubstr("did you mean 'wave'"));
  EXPECT_THAT(Posectl(With({"--clip-index", "2"})).err, HasSubstr("no clip 2"));
  EXPECT_EQ(Posectl(With({"--time", "1"})).code, 2);
  EXPECT_EQ(Posectl(With({"--clip", "wave", "--clip-index", "0"})).code, 2);
  EXPECT_EQ(Posectl({"mesh", model_, model_}).code, 2);
  EXPECT_THAT(Posectl({"mesh", folder_.Write("bare.glb", GltfBuilder().Glb()), out_}).err,
              HasSubstr("it has no triangles"));
  EXPECT_FALSE(std::filesystem::exists(out_));

  std::filesystem::create_symlink(model_, out_);
  EXPECT_THAT(Posectl(With({})).err, HasSubstr("it is the input 'rig.glb'"));
}

}  // namespace
}  // namespace posed::test
