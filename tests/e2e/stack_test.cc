// The commands for an actor's stack and its procedural steps, through posed::client.

#include <cmath>

#include "tests/e2e/graph_rig.h"

namespace posed::test {
namespace {

using Stack = GraphRig;
using Procedural = GraphRig;

const double kHalfRoot2 = std::sqrt(0.5);

TEST_F(Stack, ALoopedClipIsStartedAndSought) {
  v1::LoopClip& loop = batch_.LoopClip(1, "slide");
  loop.set_fade(0);
  loop.set_speed(2);
  loop.set_start_time(0.1);
  const uint32_t handle = Run();
  const v1::Slot base = State().base();
  EXPECT_EQ(base.clip(), "slide");
  EXPECT_EQ(base.clips().at(0).handle(), handle);
  EXPECT_NEAR(base.time(), 0.3, 1e-6);
  EXPECT_FALSE(base.has_machine());
  batch_.Seek(1, 0.6);
  Run();
  EXPECT_THAT(At(kRoot), Numbers({0.8, 0, 0}));
}

TEST_F(Stack, ABlendSpaceIsChosenByNameOrIdAndKeepsItsPhase) {
  batch_.LoopClip(1, "slide").set_fade(0);
  Run();
  EXPECT_TRUE(Fails(Do(1, "set_blend_parameter { name: 'speed' value: 1 }"),
                    Code::kFailedPrecondition, "'speed'"));
  batch_.SelectBlendSpace(1, "gait");
  batch_.SeekPhase(1, 0.5);
  batch_.SetBlendParameter(1, "speed", 9);
  Run();
  batch_.SelectBlendSpace(1, 7);
  Run();
  const v1::BlendState blend = State().base().blend_space();
  EXPECT_EQ(blend.name(), "gait");
  EXPECT_EQ(blend.id(), 7);
  EXPECT_NEAR(blend.phase(), 0.7, 1e-6);
  EXPECT_THAT(At(kRoot), Numbers({0, 0, 2}));
}

TEST_F(Stack, AOneShotFadesInDeclinesAnotherAndIsStopped) {
  batch_.PlayOneShot(1, "slide").set_fade_in(0.4);
  Run(2);
  EXPECT_THAT(At(kRoot), Numbers({0.5 * 0.2, 0, 0}));
  EXPECT_NEAR(State().one_shot().coverage(), 0.5, 1e-4);

  client::Batch more;
  more.PlayOneShot(1, "rise");
  more.BeginDrivenOneShot(1, "rise");
  more.PlayState(1, "swing");
  const v1::ApplyResponse reply = Must(client_.Apply("w", more));
  ASSERT_EQ(reply.results_size(), 3);
  for (const v1::CommandResult& result : reply.results()) {
    EXPECT_EQ(result.outcome(), v1::OUTCOME_DECLINED);
    EXPECT_NE(result.message(), "");
  }
  Step(2);
  EXPECT_THAT(At(kRoot), Numbers({0.4, 0, 0}));

  batch_.StopOneShot(1).set_fade(0.2);
  Run();
  EXPECT_FALSE(State().one_shot().playing());
  EXPECT_THAT(At(kRoot), Numbers({0.2, 0, 0}));
}

TEST_F(Stack, ADrivenOneShotHoldsTheCallersTimeAndTranslation) {
  batch_.BeginDrivenOneShot(1, "slide");
  batch_.DriveOneShot(1, 0.7, {0, 0, 3});
  Run(20);
  EXPECT_THAT(At(kRoot), Numbers({0.7, 0, 3}));
  const v1::Slot shot = State().one_shot();
  EXPECT_TRUE(shot.driven() && shot.playing());
  EXPECT_NEAR(shot.time(), 0.7, 1e-6);
}

TEST_F(Stack, ALayerIsWeighedAndStopped) {
  v1::LoopClip& loop = batch_.LoopClip(1, "poke");
  loop.set_layer("wrist");
  loop.set_fade(0);
  batch_.SetLayerWeight(1, "wrist", 0, 0.8);
  Run(4);
  EXPECT_THAT(At(kHand), Numbers({0, 2, 0.5 * 0.4}));
  const v1::LayerState layer = State().layers().at(0);
  EXPECT_EQ(layer.name() + " plays " + layer.slot().clip(), "wrist plays poke");
  EXPECT_NEAR(layer.weight(), 0.5, 1e-4);

  Must(Do(1, "set_layer_weight { layer: 'wrist' }"));
  Step();
  EXPECT_EQ(State().layers(0).weight(), 1);

  batch_.StopLayer(1, "wrist").set_fade(0);
  Run();
  EXPECT_FALSE(State().layers(0).slot().playing());
  EXPECT_THAT(At(kHand), Numbers({0, 2, 0}));
}

TEST_F(Stack, AnInertializedCutSettlesInItsTime) {
  batch_.SetInertialization(1, true).set_settle_time(1);
  Run(2);
  batch_.Inertialize(1);
  batch_.SetNumber(1, "speed", 2);
  Run();
  const v1::ActorState state = State();
  EXPECT_TRUE(state.inertialization().enabled() && state.inertialization().active());
  EXPECT_TRUE(state.base().settling());
  EXPECT_EQ(state.inertialization().settle_time(), 1);
  // A cut would be at 2 already.
  EXPECT_LT(At(kRoot)[2], 1);
  Step(9);
  EXPECT_NEAR(At(kRoot)[2], 2, 0.02);
}

TEST_F(Stack, BadInputHasTheRightCodeAndChangesNothing) {
  Must(Do(2, "spawn { asset: 'rig' }"));
  Step();
  const std::vector<std::tuple<std::string, Code, std::string>> cases = {
      {"set_parameter { name: 'sped' number: 1 }", Code::kNotFound, "did you mean 'speed'"},
      {"set_parameter { name: 'speed' flag: true }", Code::kInvalidArgument, "'speed'"},
      {"set_parameter { name: 'speed' number: nan }", Code::kInvalidArgument, ""},
      {"set_parameter { name: 'speed' }", Code::kInvalidArgument, ""},
      {"set_parameter { name: 'combo' number: 0.5 }", Code::kInvalidArgument, "'combo'"},
      {"set_parameter { name: 'grounded' number: 1 }", Code::kInvalidArgument, "'grounded'"},
      {"trigger { name: 'speed' }", Code::kInvalidArgument, "'speed'"},
      {"set_blend_parameter { name: 'sped' }", Code::kNotFound, "'sped'"},
      {"play_state { state: 'air/fal' }", Code::kNotFound, "'air/fal'"},
      {"enter { entry: 'exit' }", Code::kNotFound, "'exit'"},
      {"run_machine { machine: 'mian' }", Code::kNotFound, "'mian'"},
      {"select_blend_space { id: 8 }", Code::kNotFound, "8"},
      {"loop_clip { clip: 'slide' layer: 'ankle' }", Code::kNotFound, "'ankle'"},
      {"loop_clip { clip: 'slide' fade: -1 }", Code::kInvalidArgument, "fade"},
      {"play_one_shot { clip: 'slide' speed: inf }", Code::kInvalidArgument, "speed"},
      {"begin_driven_one_shot { clip: 'slide' translation { x: nan } }", Code::kInvalidArgument,
       ""},
      {"drive_one_shot { time: 1 }", Code::kFailedPrecondition, ""},
      {"set_layer_weight { layer: 'wrist' weight: 2 }", Code::kInvalidArgument, "weight"},
      {"seek { phase: nan }", Code::kInvalidArgument, "phase"},
      {"set_inertialization { enabled: true settle_time: nan }", Code::kInvalidArgument, ""},
      {"set_joint_offset { joint: 'knee' offset { y: 1 } }", Code::kNotFound, "'knee'"},
      {"set_joint_offset { joint: 'hand' offset { y: nan } }", Code::kInvalidArgument, ""},
      {"set_joint_rotation { joint: 'hand' rotation {} }", Code::kInvalidArgument, ""},
      {"add_ik_chain { upper: 'root' mid: 'hand' end: 'elbow' }", Code::kInvalidArgument,
       "descend"},
      {"set_ik { name: 'leg' target {} }", Code::kNotFound, "'leg'"},
      {"set_ik { name: 'arm' target { z: inf } }", Code::kInvalidArgument, ""},
      {"set_pose_override { joints { joint: 'knee' } }", Code::kNotFound, "'knee'"},
      {"set_garment { garment: 'hat' active: true }", Code::kNotFound, "'hat'"},
      {"set_garment { active: true wind { x: nan } }", Code::kInvalidArgument, "wind"}};
  for (const auto& [action, code, part] : cases) {
    EXPECT_TRUE(Fails(Do(1, action), code, part)) << action;
  }
  Step();
  EXPECT_EQ(State(1).DebugString(), State(2).DebugString());
}

TEST_F(Procedural, NodesAreMovedAndTurnedInWorldSpace) {
  v1::Quat& facing = *batch_.Place(1).mutable_rotation();
  facing.set_y(1);
  batch_.SetJointOffset(1, "elbow", {3, 0, 0});
  v1::Quat& turn = batch_.SetJointRotation(1, "elbow", 0.75F);
  turn.set_z(std::sqrt(0.75F));  // 120 degrees about Z.
  turn.set_w(0.5F);
  Run();
  EXPECT_THAT(At(kHand), Numbers({2, 1, 0}));
  const v1::ActorState state = State();
  EXPECT_THAT(Xyz(state.offsets().at(0).offset()), Numbers({3, 0, 0}));
  EXPECT_EQ(state.rotations().at(0).weight(), 0.75F);
  EXPECT_THAT(Xyz(state.sockets().at(0).position()), Numbers({1.5, 1, 0}));

  batch_.SetJointOffset(1, "elbow", {0, 0, 0});
  batch_.SetJointRotation(1, "elbow", 0);
  Run();
  EXPECT_EQ(State().offsets_size() + State().rotations_size(), 0);
}

TEST_F(Procedural, AChainReachesItsTargetByNameOrByHandle) {
  batch_.SetIk(1, "arm", {{2 * kHalfRoot2, 0, 0}}).mutable_pole()->set_y(5);
  batch_.AddIkChain(1, "root", "elbow", "hand");
  const uint32_t handle = Run();
  EXPECT_THAT(At(kElbow), Numbers({kHalfRoot2, kHalfRoot2, 0}));
  const v1::IkChainState chain = State().ik_chains().at(0);
  EXPECT_EQ(chain.handle(), handle);
  EXPECT_THAT(Xyz(chain.animated_mid()), Numbers({0, 1, 0}));
  EXPECT_THAT(Xyz(chain.animated_end()), Numbers({0, 2, 0}));
  EXPECT_THAT(Xyz(chain.solved_end()), Numbers({2 * kHalfRoot2, 0, 0}));

  batch_.SetIk(1, handle, {{3, 0, 0}});
  Run();
  EXPECT_THAT(At(kHand), Numbers({2, 0, 0}));
  batch_.SetIk(1, "arm");
  Run();
  EXPECT_THAT(At(kHand), Numbers({0, 2, 0}));
}

TEST_F(Procedural, APoseOverrideFadesInAndOut) {
  v1::SetPoseOverride& ragdoll = batch_.SetPoseOverride(1);
  *ragdoll.add_joints() = Text("joint: 'root' position { x: 4 } rotation { w: 1 }");
  ragdoll.set_fade(0.4);
  Run();
  EXPECT_THAT(At(kHand), Numbers({1, 2, 0}));
  EXPECT_NEAR(State().pose_override().weight(), 0.25, 1e-4);
  EXPECT_EQ(State().pose_override().joint_count(), 1);
  batch_.ClearPoseOverride(1).set_fade(0);
  Run();
  EXPECT_FALSE(State().has_pose_override());
}

TEST_F(Procedural, AGarmentsJointsAreStreamed) {
  Step(50);
  EXPECT_THAT(At(kTailTip), Numbers({1, 0, 0}));
  v1::SetGarment& tail = batch_.SetGarment(1, "tail");
  tail.set_active(true);
  tail.mutable_wind()->set_z(9.81);
  Run(300);
  EXPECT_TRUE(State().garments().at(0).active());
  EXPECT_THAT(Xyz(State().garments(0).wind()), Numbers({0, 0, 9.81}));

  // At a drag of 1 this wind pulls as hard as gravity does.
  client::Watcher watcher = client_.Watch(Text("world: 'w'"));
  const v1::Pose pose = Must(watcher.Next()).value().actors().at(0).pose();
  EXPECT_THAT(client::JointMatrix(pose, v1::SPACE_MODEL, kTailTip)->origin,
              Numbers({0, -kHalfRoot2, kHalfRoot2}, 0.1));
}

TEST_F(Procedural, ASocketIsFoundFromAStreamedPose) {
  batch_.Place(1) = Text("position { x: 10 } rotation { z: 1 w: 1 } scale: 2");
  Run();
  const v1::SocketInfo tip = Must(client_.GetAsset(Text("name: 'rig'"))).graph().sockets().at(0);
  const auto socket_in = [&](const char* space) {
    client::Watcher watcher = client_.Watch(Text("world: 'w' spaces: $", space));
    const v1::ActorFrame entry = Must(watcher.Next()).value().actors().at(0);
    return client::SocketMatrix(tip, entry.pose(), entry.actor().placement());
  };
  for (const char* space : {"SPACE_MODEL", "SPACE_WORLD"}) {
    const client::Matrix socket = socket_in(space).value();
    EXPECT_THAT(socket.origin, Numbers({5, 0, 0}));
    EXPECT_THAT(socket.x, Numbers({0, 2, 0}));
  }
  EXPECT_FALSE(socket_in("SPACE_LOCAL"));
  EXPECT_THAT(Xyz(State().sockets().at(0).scale()), Numbers({2, 2, 2}));
}

}  // namespace
}  // namespace posed::test
