// A character with a graph, small enough to work out by hand.

#pragma once

#include "posed/client/pose.h"
#include "tests/e2e/fixture.h"

namespace posed::test {

// While "gait" plays, the root's z is the parameter "speed".
inline constexpr std::string_view kRigGraph = R"(
parameters:
  speed: float
  combo: {type: int, initial: 2}
  grounded: {type: bool, initial: true}
  jump: trigger
blend_spaces:
  gait: {id: 7, parameters: speed, samples: [{clip: near, at: 0}, {clip: far, at: 2}]}
machines:
  main:
    entries: {knocked: air/fall}
    states:
      move: {blend_space: gait}
      swing: {clip: slide, loop: once}
      air: {machine: airborne}
    transitions:
      - {from: move, to: air, when: [jump, grounded], duration: 1}
      - {from: any, to: swing, when: [not grounded, speed < -0.5], priority: 3, blend: inertialize}
  airborne:
    states: {up: rise, fall: near}
    transitions: [{from: up, to: fall, exit_time: 2}]
base: {machine: main}
layers:
  wrist: {mask: hand}
sockets:
  tip: {joint: hand, translation: [0, 0.5, 0]}
ik_chains:
  arm: [root, elbow, hand]
garments:
  tail: {chains: [tail_0], stiffness: 0, active: false}
)";

// The asset "rig" has joints root, elbow and hand, each 1 m above the last, and a tail of two that
// sticks out along X. Every clip takes a second. "slide" takes the root to x = 1, with a marker at
// 0.2 s, and "rise" to y = 1. "near" holds it at the origin, and "far" at z = 2. "poke" moves the
// hand to z = 1. Actor 1 has just been spawned, at ten ticks a second.
class GraphRig : public DaemonTest {
 protected:
  enum Joint : uint8_t { kRoot, kElbow, kHand, kTailRoot, kTailTip };

  GraphRig() {
    Must(client_.CreateAsset(Text(R"(name: 'rig' skeleton {
      joints { name: 'root' }
      joints { name: 'elbow' parent: 0 rest { translation { y: 1 } } }
      joints { name: 'hand' parent: 1 rest { translation { y: 1 } } }
      joints { name: 'tail_0' parent: 0 }
      joints { name: 'tail_1' parent: 3 rest { translation { x: 1 } } } })")));
    PutClip("slide", "root", "0,0,0, 1,0,0", "events { time: 0.2 payload { text: 'step' } }");
    PutClip("rise", "root", "0,0,0, 0,1,0");
    PutClip("near", "root", "0,0,0, 0,0,0");
    PutClip("far", "root", "0,0,2, 0,0,2");
    PutClip("poke", "hand", "0,1,0, 0,1,1");
    Must(PutGraph("rig", kRigGraph));
    CreateWorld();
    Must(Do(1, "spawn { asset: 'rig' }"));
  }

  void PutClip(const char* clip, const char* joint, const char* values, const char* more = "") {
    Must(client_.PutClip(Text(R"(asset: 'rig' clip: '$' frame_rate: 10 tracks {
      joint: '$' channel: CHANNEL_TRANSLATION times: [0, 1] values: [$] } $)",
                              clip, joint, values, more)));
  }

  client::Result<v1::PutGraphResponse> PutGraph(const char* asset, std::string_view text) const {
    v1::PutGraphRequest request = Text("asset: '$' file_name: 'moves.yaml'", asset);
    request.set_document(std::string(text));
    return client_.PutGraph(request);
  }

  // Sends `batch_`, which must all be done, and steps. Returns the last command's handle.
  uint32_t Run(int ticks = 1) {
    const v1::ApplyResponse reply = Must(client_.Apply("w", std::exchange(batch_, {})));
    uint32_t handle = 0;
    for (const v1::CommandResult& result : reply.results())
      handle = Must(AsResult(result)).handle();
    Step(ticks);
    return handle;
  }

  v1::ActorState State(uint64_t actor = 1) const {
    return Must(client_.GetActor(Text("world: 'w' actor: $", actor))).state();
  }

  // Of actor 1, in world space.
  client::Vector At(Joint joint) const {
    const auto reply = Must(client_.GetPose(Text("world: 'w' actor: 1 spaces: SPACE_WORLD")));
    return client::JointMatrix(reply.pose(), v1::SPACE_WORLD, joint).value().origin;
  }

  static client::Vector Xyz(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

  client::Batch batch_;
};

}  // namespace posed::test
