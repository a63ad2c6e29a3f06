#include "tests/engine/format/character_fixture.h"
#include "tests/support/near.h"

namespace posed::test {
namespace {

// Its hands are 1 to either side along Z. By the second frame it has gone to (5, 2, 7), and the
// first hand has come round to +X.
constexpr std::string_view kTurner = R"(HIERARCHY
ROOT hips { OFFSET 0 9 0 CHANNELS 4 Xposition Yposition Zposition Yrotation
JOINT one { OFFSET 0 0 1 CHANNELS 1 Xrotation } JOINT two { OFFSET 0 0 -1 CHANNELS 1 Xrotation } }
MOTION
Frames: 2
Frame Time: 1
0 1 0 0 0 0
5 2 7 90 0 0
)";

class RestPose : public CharacterFile {
 protected:
  RestPose() { folder.Write("turner.bvh", kTurner); }

  Result<SourceAsset> With(std::string_view keys) const {
    return Load(fmt::format("skeleton: {{file: turner.bvh, {}}}", keys));
  }
  Vec3 FirstHand(std::string_view keys) const {
    return Must(With(keys)).skeleton->rest_model()[1].origin;
  }
};

TEST_F(RestPose, IsAMomentOfTheFilesClipOverTheOrigin) {
  EXPECT_TRUE(Near(FirstHand("rest: 0"), {0, 1, 1}));
  EXPECT_TRUE(Near(FirstHand("rest: frame 1"), {1, 2, 0}));
  EXPECT_TRUE(Near(FirstHand("rest: {clip: turner, at: end}, scale: 2"), {2, 4, 0}));
}

TEST_F(RestPose, IsTurnedFromItsFacingToPlusZ) {
  EXPECT_TRUE(Near(FirstHand("facing: x"), {-1, 9, 0}));
  EXPECT_TRUE(Near(FirstHand("rest: end, facing: [0, 3, -1]"), {-1, 2, 0}));
  EXPECT_TRUE(Near(FirstHand("rest: 0.5, facing: {left: one, right: two}"), {1, 1.5, 0}));
}

TEST_F(RestPose, LeavesTheClipsAsTheyWere) {
  EXPECT_EQ(Must(With("rest: end, facing: x")).clips, Must(With("scale: 1")).clips);
}

TEST_F(RestPose, RefusesWhatNamesNoPoseOrDirection) {
  using enum ErrorCode;
  EXPECT_TRUE(Fails(With("rest: 3"), kInvalid, "c.yaml:1"));
  EXPECT_TRUE(Fails(With("rest: {clip: spin}"), kNotFound, "no clip 'spin'"));
  EXPECT_TRUE(Fails(With("facing: y"), kInvalid, "no direction along the ground"));
  EXPECT_TRUE(Fails(With("facing: {left: one, right: one}"), kInvalid, "no direction"));
  EXPECT_TRUE(Fails(Load("skeleton: {file: models/box.gltf, rest: 0}"), kInvalid, "has 2 clips"));
}

}  // namespace
}  // namespace posed::test
