// A character with every feature of the graph, and seeded commands for it, good and bad.

#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/asset/additive.h"
#include "tests/support/graph_stage.h"

namespace posed::test {

inline constexpr std::string_view kEveryFeature = R"(
parameters: {p0: float, p1: float, p2: int, p3: bool, p4: trigger, p5: {type: trigger, lifetime: 0.5}}
blend_spaces:
  s0: {parameters: p0, sync: 1, samples: [{clip: clip0, at: 0}, {clip: clip1, at: 1}]}
  s1:
    parameters: [p0, p1]
    smoothing: 0.2
    samples: [{clip: clip0, at: [0, 0]}, {clip: clip1, at: [1, 0]}, {clip: clip2, at: [0, 1]},
              {clip: clip4, at: [1, 1], speed: 3}]
motion_sets:
  set0:
    clips: [{clip: clip0, tags: t0}, {clip: clip1, loop: true, tags: t1}, {clip: clip2, trim: {to: 0}}]
    feet: {f: {joints: [k2, k3], chain: c0}}
    contacts: {speed: 1000, height: 1000}
    lock_feet: true
  set1: {clips: [clip4, {clip: clip5, trim: {from: 0.1}, loop: true}], features: {k: {velocities: k1}}}
machines:
  m0:
    entries: {e0: a, e1: b, e2: c/a}
    states:
      a: {blend_space: s1, speed: p1}
      b: {clip: clip5, loop: once}
      c: {machine: m1}
      d: {clip: clip3, loop: ping_pong}
      e: {motion_set: set0, speed: p1}
    transitions:
      - {from: any, to: b, when: p4, blend: inertialize, duration: 0.4, restart: true}
      - {from: any, to: c, when: p5, duration: 0.7, interrupted_by: higher_priority}
      - {from: [b, c], to: a, exit_time: 0.8, sync: true, duration: 0.5, priority: 1}
      - {from: a, to: e, when: p2 == 0, blend: inertialize}
      - {from: e, to: a, exit_time: 0.7, sync: true}
      - {from: a, to: d, when: p3, duration: 0}
      - {from: d, to: a, when: p0 > 0.5, duration: 0}
  m1:
    entries: {e0: a}
    states: {a: {blend_space: s0}, b: , d: clip2}
    transitions:
      - {from: a, to: b, when: p2 >= 1, duration: 2}
      - {from: b, to: d, when: p0 < 1, duration: 2}
      - {from: d, to: a, when: p3, duration: 2, curve: smooth}
base: {machine: m0}
layers:
  l0: {mask: {k0: 0.5, k2: 1}, machine: m1}
  l1: {mode: additive, reference: clip1, weight: p1}
ik_chains: {c0: [k0, k1, k2]}
colliders: {body: {joint: k0, to: k1, radius: 0.1}}
garments: {tail: {chains: [[k1, k2, k3]], active: false}}
)";

// Its name is "subject".
inline std::shared_ptr<const Character> EveryFeature() {
  std::mt19937 random(8);
  SourceAsset asset = RandomAsset(random, 12, 6, true);
  SkeletonDefinition definition = asset.skeleton->definition();
  for (int i = 0; i < 4; ++i) {
    definition.joints.push_back({fmt::format("k{}", i), i == 0 ? 5 : 11 + i, {{0.1, 0.3, 0}}});
  }
  asset.skeleton = Must(Skeleton::Create(std::move(definition)));
  for (Clip& clip : asset.clips) {
    clip.events = {{0.1, 1}, {0.2, 2, 0.7}};
    clip.root_motion = {RootMotionSource::Kind::kJoint, "j0"};
  }
  asset.clips[3] = Must(MakeAdditive(asset.clips[3], *asset.skeleton, {}));
  return WithGraph(std::move(asset), kEveryFeature);
}

class RandomCommands {
 public:
  // For so many actors, whose ids go up from 1 by `stride`.
  RandomCommands(uint32_t seed, int actors, int stride = 1)
      : random_(seed), actors_(actors), stride_(stride) {}

  Command Next() {
    // A few actors get most of the commands, so that interruptions pile up.
    const ActorId actor{static_cast<uint64_t>(
        1 + stride_ * Below(Below(2) == 0 ? actors_ : std::min(actors_, 20)))};
    const int family = Below(12);
    return {actor, family < 2    ? ForMixer()
                   : family < 8  ? ForStack()
                   : family < 10 ? ForMatching()
                                 : ForProcedures()};
  }

 private:
  int Below(int count) { return static_cast<int>(random_() % count); }
  std::string Name(std::string_view stem, int count) {
    return fmt::format("{}{}", stem, Below(count));
  }
  std::string Clip() { return Name("clip", 7); }
  std::string Layer() { return Below(2) == 0 ? "" : Name("l", 2); }
  std::string Joint() { return Below(2) == 0 ? Name("k", 4) : Name("j", 13); }
  std::string State() { return {static_cast<char>('a' + Below(5))}; }
  Handle AnyHandle() { return Handle{static_cast<uint32_t>(Below(Below(2) == 0 ? 6 : 20))}; }
  DVec3 Point() { return {Number(), Number(), Number()}; }
  Quat Rotation() { return {Part(), Part(), Part(), Part()}; }
  float Part() { return static_cast<float>(Number() / 2); }

  double Number() {
    constexpr std::array kOdd = {0.0,   0.0,   0.0, 1.0,   -1.0,       2.0,
                                 1e-30, 999.0, 1e9, -1e12, double{NAN}};
    return Below(5) == 0 ? kOdd[Below(kOdd.size())] : Uniform(random_, 0, 2);
  }

  // Braces, unlike arguments, are evaluated in order.
  command::Action ForMixer() {
    using namespace command;  // NOLINT(google-build-using-namespace)
    switch (Below(12)) {
      case 0:
        return Spawn{"subject", {}, RootMotionMode::kApplied, Below(4) == 0};
      case 1:
        return Below(8) == 0 ? Action(Despawn{}) : ResetMixer{};
      case 2:
        return SetRootMotion{static_cast<RootMotionMode>(Below(3))};
      case 3:
        return ApplyClip{Clip(), Number()};
      case 4:
        return SetMixer{.speed = Number(), .synchronized = Below(2) == 0};
      case 5:
        return Play{Clip(), static_cast<Loop>(Below(3)), Part(), Number() - 0.5, {}, Number()};
      case 6:
        return SwitchTo{Clip(), Number()};
      case 7:
        return CrossFade{AnyHandle(), AnyHandle(), Number()};
      case 8:
        return SetPlayback{AnyHandle(), Part(), Number(), Number()};
      case 9:
        return Stop{AnyHandle(), Number()};
      case 10:
        return Below(4) == 0 ? Action(SetTags{{Layer(), State()}}) : Place{{Point()}, true};
      default:
        return Place{{Point(), Rotation(), Part()}};
    }
  }

  command::Action ForStack() {
    using namespace command;  // NOLINT(google-build-using-namespace)
    switch (Below(21)) {
      case 0:
        return LoopClip{Clip(), Layer(), Number(), Number() - 0.5, Number()};
      case 1:
        return SelectBlendSpace{Name("s", 2), Layer()};
      case 2:
        return PlayState{State(), "", Number()};
      case 3:
        return Enter{Name("e", 3), "", Number()};
      case 4:
        return PlayOneShot{Clip(), Layer(), Number(), Number() - 0.5, Number(), Number()};
      case 5:
        return BeginDrivenOneShot{Clip(), Number(), {Number(), Point()}};
      case 6:
        return DriveOneShot{Number(), Point()};
      case 7:
        return StopOneShot{Number()};
      case 8:
        return StopLayer{Layer(), Number()};
      case 9:
        return SetLayerWeight{Layer(), Part(), Number()};
      case 10:
        return Seek{Number() / 2, Below(2) == 0, Layer()};
      case 11:
        return SetParameter{Name("p", 7), Below(2) == 0};
      case 12:
        return SetBlendParameter{Name("p", 3), Number()};
      case 13:
        return SetInertialization{Below(2) == 0, Number()};
      case 14:
        return Inertialize{};
      case 15:
      case 16:
        return Trigger{Below(2) == 0 ? "p4" : "p5"};
      case 17:
      case 18:
        return SetParameter{Name("p", 3), Number()};
      default:
        return RunMachine{Name("m", 2), Below(2) == 0 ? "" : Name("e", 3), Layer(), Number()};
    }
  }

  command::Action ForMatching() {
    using namespace command;  // NOLINT(google-build-using-namespace)
    switch (Below(8)) {
      case 0:
        return StopMatching{Number()};
      case 1:
        return SetIntent{Point()};
      case 2:
        return SetIntent{Point(), Point(), Point()};
      case 3:
        return SetTrajectory{{{Number(), Point()}, {Number(), Point(), Point()}}};
      case 4:
        return Below(2) == 0 ? SetMatchFilter{{Clip()}} : SetMatchFilter{{}, {}, {Name("t", 3)}};
      case 5:
        return SetFootLocking{Below(2) == 0};
      default:
        return StartMatching{Name("set", 3), Number()};
    }
  }

  command::Action ForProcedures() {
    using namespace command;  // NOLINT(google-build-using-namespace)
    switch (Below(8)) {
      case 0:
        return SetJointOffset{Joint(), Point()};
      case 1:
        return SetJointRotation{Joint(), Rotation(), Part()};
      case 2:
        return AddIkChain{Joint(), Name("k", 3), "k3"};
      case 3:
        return SetIk{AnyHandle(), Point(), Part(), Point(), Rotation(), Part()};
      case 4:
        return SetIk{"c0", Point(), Part()};
      case 5:
        return SetPoseOverride{
            {{Joint(), Point(), Rotation()}, {Joint(), Point()}}, Part(), Number()};
      case 6:
        return ClearPoseOverride{Number()};
      default:
        return SetGarment{"", Below(2) == 0, Point()};
    }
  }

  std::mt19937 random_;
  int actors_;
  int stride_;
};

}  // namespace posed::test
