#include <cmath>

#include <gtest/gtest.h>

#include "engine/world/readings.h"
#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

using command::AddIkChain;
using command::ClearPoseOverride;
using command::Place;
using command::SetIk;
using command::SetJointOffset;
using command::SetJointRotation;
using command::SetPoseOverride;

enum ArmJoint { kBody, kShoulder, kTwist, kElbow, kWrist, kFinger };

// An arm along +X from the origin: bones of 1 and 1, with a twist joint halfway along the first.
// The clip "bent" turns the elbow by Ry(90), and "mirrored" also scales the body unevenly.
std::shared_ptr<const Character> Arm() {
  const auto skeleton = Must(Skeleton::Create({"arm",
                                               {{"body"},
                                                {"shoulder", kBody},
                                                {"twist", kShoulder, {{0.5, 0, 0}}},
                                                {"elbow", kTwist, {{0.5, 0, 0}}},
                                                {"wrist", kElbow, {{1, 0, 0}}},
                                                {"finger", kWrist, {{0.1, 0, 0}}}}}));
  const auto holds = [&](int joint, Channel channel, std::vector<float> value) {
    Track track = MakeTrack(TargetOf(*skeleton, joint), channel, static_cast<int>(value.size()));
    track.times = {0};
    track.values = std::move(value);
    return track;
  };
  const Track bend = holds(kElbow, Channel::kRotation, {0, Ry(90).y, 0, Ry(90).w});
  return WithGraph({skeleton,
                    {MakeClip("bent", {bend}),
                     MakeClip("mirrored", {bend, holds(kBody, Channel::kScale, {-1, 2, 0.5})}),
                     MakeClip("flat", {bend, holds(kShoulder, Channel::kScale, {0, 0, 0})})}},
                   R"(
ik_chains: {arm: [shoulder, elbow, wrist]}
sockets: {grip: {joint: wrist, translation: [0, 0.5, 0], rotation: [0, 0, 1, 0]}})");
}

class PostureTest : public ::testing::Test, public GraphStage {
 protected:
  PostureTest() : GraphStage(Arm()) {}
  using GraphStage::Run;

  DVec3 At(int joint) { return actor().view().placement.Point(pose().model[joint].origin); }
  Quat Facing(int joint) {
    return actor().view().placement.rotation * Decompose(pose().model[joint]).rotation;
  }
  void Show(const std::string& clip) { Do(command::Play{clip}); }
};

TEST_F(PostureTest, AnOffsetMovesANodeAndItsDescendantsUntilZeroRemovesIt) {
  Do(Place{{.position = DVec3(1e5, 0, 0), .rotation = Rz(90), .scale = 2}});
  Do(SetJointOffset{"elbow", {0, 0, 3}});
  Do(SetJointOffset{"elbow", {0.5, 0, 0}});
  Run(10);
  EXPECT_TRUE(Near(At(kTwist), {1e5, 1, 0}));
  EXPECT_TRUE(Near(At(kWrist), {1e5 + 0.5, 4, 0}));
  Do(SetJointOffset{"elbow", DVec3(0)});
  EXPECT_TRUE(Near(At(kWrist), {1e5, 4, 0}));
  EXPECT_TRUE(actor().posture()->offsets().empty());
}

TEST_F(PostureTest, ARotationIsAWeightedWorldSpaceDeltaAboutTheJointsOrigin) {
  Do(Place{{.rotation = Rx(90)}});
  Do(SetJointRotation{"elbow", Rz(120), 0.25});
  Do(SetJointRotation{"shoulder", Rz(120), 0.5});
  EXPECT_TRUE(Near(At(kElbow), {0.5, 0.86603, 0}));
  EXPECT_TRUE(Near(At(kWrist), {0.5, 1.86603, 0}));
  Do(SetJointRotation{"shoulder", Rz(120), 0});
  EXPECT_TRUE(Near(At(kWrist), {1.86603, 0.5, 0}));
  EXPECT_EQ(actor().posture()->rotations().size(), 1U);
}

TEST_F(PostureTest, OffsetsComeFirstThenRotationsFromTheTopDownThenIk) {
  Do(SetJointRotation{"elbow", Ry(90)});
  Do(SetJointRotation{"shoulder", Rz(90)});
  Do(SetJointOffset{"elbow", {1, 0, 0}});
  // The forearm points up by then, so the turn about Y leaves the wrist in place.
  EXPECT_TRUE(Near(At(kWrist), {0, 3, 0}));
  Do(SetIk{"arm", DVec3(0, 0, 2.5)});
  EXPECT_TRUE(Near(At(kWrist), {0, 0, 2.5}));
}

TEST_F(PostureTest, TheElbowGoesToThePolesSide) {
  Do(SetIk{"arm", DVec3(1.41421, 0, 0), 1, DVec3(0, 1, 0)});
  EXPECT_TRUE(Near(At(kElbow), {0.70711, 0.70711, 0}));
  EXPECT_TRUE(Near(At(kWrist), {1.41421, 0, 0}));
  EXPECT_TRUE(Near(pose().local[kTwist].rotation, kNoRotation, 0));
}

TEST_F(PostureTest, AwkwardTargetsAndPolesHaveADefinedResult) {
  for (const bool bent : {false, true}) {
    if (bent) Show("bent");
    Do(SetIk{"arm", DVec3(3, 0, 0), 1, DVec3(0, 1, 0)});
    EXPECT_TRUE(Near(At(kWrist), {2, 0, 0}));
    Do(SetIk{"arm", DVec3(-3, 0, 0)});
    EXPECT_TRUE(Near(At(kWrist), {-2, 0, 0}));
    Do(SetIk{"arm", DVec3(0), 1, DVec3(0, 1, 0)});
    EXPECT_TRUE(Near(At(kWrist), DVec3(0)));
    Do(SetIk{"arm", DVec3(1, 0, 0), 1, DVec3(5, 0, 0)});
    EXPECT_TRUE(Near(At(kWrist), {1, 0, 0}));
    Do(SetIk{"arm", DVec3(0, 1e12, 0), 1, DVec3(0)});
    EXPECT_TRUE(Near(At(kWrist), {0, 2, 0}));
  }
}

TEST_F(PostureTest, WithoutAPoleTheAnimatedBendIsKept) {
  Show("bent");
  Do(SetIk{"arm", DVec3(1, 0, -1)});
  EXPECT_TRUE(Near(At(kElbow), {1, 0, 0}));
  Do(SetIk{"arm", DVec3(1, 0, 0)});
  EXPECT_TRUE(Near(At(kElbow), {0.5, 0, 0.86603}));
}

TEST_F(PostureTest, ThePlaceAndTheRotationOfTheEndEachHaveAWeight) {
  Show("bent");
  const Pose animated = pose();
  Do(SetIk{"arm", DVec3(0, 1, 1), 0, DVec3(0, 5, 0), Rx(70), 0});
  EXPECT_EQ(pose(), animated);
  Do(SetIk{"arm", DVec3(0, 1, 1), 0.5});
  EXPECT_TRUE(Near(At(kWrist), {0.5, 0.5, 0}));
  EXPECT_TRUE(Near(pose().local[kWrist].rotation, kNoRotation));
  Do(SetIk{"arm", DVec3(0, 1, 1), 1, {}, Rx(70)});
  EXPECT_TRUE(Near(Facing(kWrist), Rx(70)));
  Do(SetIk{.chain = "arm", .rotation = Ry(10), .rotation_weight = 0.25});
  EXPECT_TRUE(Near(Facing(kWrist), Ry(70)));
  EXPECT_TRUE(Near(At(kWrist), {1, 0, -1}));
}

TEST_F(PostureTest, ATargetStaysWhereItIsInTheWorldAsTheActorMoves) {
  const DVec3 target(1e5 + 0.5, 1, 0.25);
  Do(SetIk{"arm", target, 1, {}, Rz(30)});
  for (const float scale : {1.0F, 3.0F}) {
    Do(Place{{.position = DVec3(1e5, 0.2, 0), .rotation = Ry(50 * scale), .scale = scale}});
    Run(1);
    EXPECT_TRUE(Near(At(kWrist), target));
    EXPECT_TRUE(Near(Facing(kWrist), Rz(30)));
  }
}

TEST_F(PostureTest, MirroredAndUnevenScaleAboveTheChainDoNotUpsetIt) {
  Show("mirrored");
  Do(SetIk{"arm", DVec3(0.5, 2, 0.25)});
  EXPECT_TRUE(Near(At(kWrist), {0.5, 2, 0.25}));
}

TEST_F(PostureTest, AScaleOfZeroGivesNoNaN) {
  Show("flat");
  Do(SetIk{"arm", DVec3(1, 1, 0), 1, DVec3(0, 0, 1), Rx(5)});
  Do(SetJointOffset{"wrist", {1, 0, 0}});
  Do(SetJointRotation{"elbow", Rx(5)});
  Do(SetPoseOverride{{{"finger", {1, 2, 3}}}, 0.5, 1});
  Run(20);
  for (const Affine& joint : pose().model) EXPECT_TRUE(IsFinite(joint));
}

TEST_F(PostureTest, ARegisteredChainIsSetByItsHandle) {
  const Handle hand = Do(AddIkChain{"elbow", "wrist", "finger"});
  EXPECT_EQ(Do(AddIkChain{"elbow", "wrist", "finger"}), hand);
  EXPECT_EQ(Do(AddIkChain{"shoulder", "elbow", "wrist"}), Handle{1});
  // The chain further up is solved first, whatever the order of the commands.
  Do(SetIk{hand, DVec3(0, 2.05, 0)});
  Do(SetIk{Handle{1}, DVec3(0, 5, 0)});
  EXPECT_TRUE(Near(At(kElbow), {0, 1, 0}));
  EXPECT_TRUE(Near(At(kFinger), {0, 2.05, 0}));
}

TEST_F(PostureTest, TheAnimatedAndTheSolvedEndCanBeRead) {
  Show("bent");
  Do(Place{{.position = DVec3(10, 0, 0)}});
  Do(SetJointOffset{"body", {0, -0.25, 0}});
  Do(SetIk{"arm", DVec3(11, 1, 0)});
  const ChainReading arm = TakeReadings(actor()).chains.at(0);
  EXPECT_TRUE(Near(arm.animated_end.position, {11, 0, -1}));
  EXPECT_TRUE(Near(arm.animated_end.rotation, Ry(90)));
  EXPECT_TRUE(Near(arm.animated_mid, {11, 0, 0}));
  EXPECT_TRUE(Near(arm.solved_end, {11, 1, 0}));
}

TEST_F(PostureTest, ASocketIncludesEveryStepAndThePlacement) {
  Do(Place{{.position = DVec3(10, 0, 0), .scale = 2}});
  Do(SetJointOffset{"body", {0, 0, 1}});
  Do(SetIk{"arm", DVec3(10, 3, 1), 1, {}, Rz(90)});
  const WorldTransform grip = TakeReadings(actor()).sockets.at(0);
  EXPECT_TRUE(Near(grip.position, {9, 3, 1}));
  EXPECT_TRUE(Near(grip.rotation, Rz(270)));
  EXPECT_TRUE(Near(grip.scale, {2, 2, 2}));
}

TEST(Garment, ItComesLastAndASocketOnItFollows) {
  Stage stage(GraphStick(R"(
garments: {tail: {chains: [[arm, hand]], stiffness: 0, damping: 0.5}}
sockets: {tip: {joint: hand}})"));
  stage.Do(SetJointOffset{"root", {5, 0, 0}});
  stage.Do(SetJointRotation{"arm", Rz(100)});
  stage.Run(600);
  EXPECT_TRUE(Near(TakeReadings(stage.actor()).sockets.at(0).position, {5, 0, 0}, 0.01));
}

TEST_F(PostureTest, APoseOverrideIsBlendedInAndOutAndBonesKeepTheirLength) {
  Do(Place{{.position = DVec3(0, 0, 5)}});
  const SetPoseOverride ragdoll{
      {{"elbow", {0, 1, 5}, Rz(90)}, {"shoulder", {0, 0, 5}, Rz(90)}}, 1, 0.2};
  for (int tick = 0; tick < 6; ++tick) {
    Do(ragdoll);
    Run(1);
  }
  EXPECT_TRUE(Near(At(kWrist), {1.41421, 1.41421, 5}));
  Run(60);
  EXPECT_TRUE(Near(At(kWrist), {0, 2, 5}));
  for (int tick = 0; tick < 6; ++tick) {
    Do(ClearPoseOverride{0.2});
    Run(1);
  }
  EXPECT_TRUE(Near(At(kWrist), {1.41421, 1.41421, 5}));
  Run(6);
  EXPECT_TRUE(frame().recipe(0).adjustments.empty());
}

TEST_F(PostureTest, APoseOverrideDisablesIkUntilItIsCleared) {
  Do(SetIk{"arm", DVec3(0, 1, 0)});
  Do(SetPoseOverride{{{"body", {0, 0, 2}}}, 0.5, 0});
  EXPECT_TRUE(Near(At(kWrist), {2, 0, 1}));
  Do(ClearPoseOverride{0});
  EXPECT_TRUE(Near(At(kWrist), {0, 1, 0}));
}

TEST_F(PostureTest, BadInputIsRefusedAndChangesNothing) {
  using enum ErrorCode;
  const double nan = std::nan("");
  EXPECT_TRUE(Refuses(AddIkChain{"elbow", "shoulder", "wrist"}, kInvalid,
                      "'shoulder' does not descend from 'elbow'"));
  EXPECT_TRUE(Refuses(AddIkChain{"shoulder", "elbow", "elbow"}, kInvalid, "does not descend"));
  EXPECT_TRUE(Refuses(AddIkChain{"shoulder", "elbo", "wrist"}, kNotFound, "did you mean 'elbow'"));
  EXPECT_TRUE(Refuses(SetIk{"leg"}, kNotFound, "no IK chain 'leg'"));
  EXPECT_TRUE(Refuses(SetIk{Handle{2}}, kNotFound, "the handle 2"));
  EXPECT_TRUE(Refuses(SetIk{"arm", DVec3(nan)}, kInvalid, "nan"));
  EXPECT_TRUE(Refuses(SetIk{"arm", DVec3(0), 1, DVec3(nan)}, kInvalid, "nan"));
  EXPECT_TRUE(Refuses(SetIk{"arm", DVec3(0), 2}, kInvalid, "from 0 to 1"));
  EXPECT_TRUE(Refuses(SetIk{.chain = "arm", .rotation = Quat(0, 0, 0, 0)}, kInvalid, "all zeros"));
  EXPECT_TRUE(Refuses(SetJointOffset{"body/knee", DVec3(1)}, kNotFound, "'body/knee'"));
  EXPECT_TRUE(Refuses(SetJointOffset{"body", DVec3(nan)}, kInvalid, "the offset"));
  EXPECT_TRUE(Refuses(SetJointRotation{"body", Rx(1), -1}, kInvalid, "the weight"));
  EXPECT_TRUE(Refuses(SetPoseOverride{}, kInvalid, "at least one joint"));
  EXPECT_TRUE(Refuses(SetPoseOverride{{{"body"}, {"body"}}}, kInvalid, "twice"));
  EXPECT_TRUE(Refuses(SetPoseOverride{{257, {"body"}}}, kOverLimit, "256"));
  EXPECT_TRUE(Refuses(command::SetGarment{}, kNotFound, "no garments"));
}

TEST_F(PostureTest, ChainsAreLimited) {
  const std::vector<std::string> names = {"body", "shoulder", "twist", "elbow", "wrist", "finger"};
  int accepted = 0;
  for (int a = 0; a < 6; ++a) {
    for (int b = a + 1; b < 6; ++b) {
      for (int c = b + 1; c < 6; ++c)
        accepted += Try(AddIkChain{names[a], names[b], names[c]}).has_value();
    }
  }
  EXPECT_EQ(accepted, Graph::kMaxChains);
}

}  // namespace
}  // namespace posed::test
