// 100,000 random commands, good and bad, at a crowd with every feature of the graph.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "engine/asset/additive.h"
#include "engine/pose/vector_target.h"
#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

constexpr int kActors = 2100;  // Enough to be spread over threads.
constexpr int kStride = 3;     // Commands go to every third.
constexpr int kTicks = 50;
constexpr int kCommandsATick = 2000;
constexpr int kTickRate = 10;

constexpr std::string_view kGraph = R"(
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
capsules: {body: {joint: k0, to: k1, radius: 0.1}}
garments: {tail: {chains: [[k1, k2, k3]], active: false}}
)";

std::shared_ptr<const Character> Subject() {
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
  return WithGraph(std::move(asset), kGraph);
}

class Dice {
 public:
  Command Throw() {
    // A few actors get most of the commands, so that interruptions pile up.
    const ActorId actor{
        static_cast<uint64_t>(1 + kStride * Below(Below(2) == 0 ? kActors / kStride : 20))};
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
        return SetNodeOffset{Joint(), Point()};
      case 1:
        return SetNodeRotation{Joint(), Rotation(), Part()};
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

  std::mt19937 random_{4};
};

// Whatever opens must close, once: windows, and states.
class Ledger {
 public:
  void Note(const WorldEvent& event) {
    const Event& what = event.what;
    const Key key{event.generation, what.layer.get(), what.handle, what.words.get(), what.index};
    if (what.kind == EventKind::kWindowOpened || what.kind == EventKind::kStateEntered) {
      EXPECT_TRUE(open_.insert(key).second) << "opened twice, by event " << event.sequence;
    } else if (what.kind == EventKind::kWindowClosed || what.kind == EventKind::kStateLeft) {
      EXPECT_EQ(open_.erase(key), 1U) << "closed unopened, by event " << event.sequence;
      ++closed_;
    }
  }

  size_t open() const { return open_.size(); }
  size_t closed() const { return closed_; }

 private:
  using Key = std::tuple<uint64_t, const void*, Handle, const void*, uint32_t>;
  std::set<Key> open_;
  size_t closed_ = 0;
};

// At most 16 clips in the mixer, each with two steps, and three blends of three in each slot.
void ExpectBoundedAndFinite(const Recipe& recipe, const Pose& pose) {
  constexpr size_t kSlots = 4;
  ASSERT_LE(recipe.samples.size(), 16 + kSlots * 9);
  ASSERT_LE(recipe.steps.size(), 2 + 2 * 16 + kSlots * 6);
  ASSERT_LE(recipe.adjustments.size(), 16 + 16 + 2 * Graph::kMaxChains + 2 + 3 + 2);
  ASSERT_TRUE(std::ranges::all_of(pose.model, [](const Affine& m) { return IsFinite(m); }));
  ASSERT_TRUE(std::ranges::all_of(pose.curves, [](float c) { return std::isfinite(c); }));
}

struct Trace {
  std::vector<uint64_t> states;  // A hash for each tick, with its events.
  uint64_t poses = 0;            // Zero if nobody watched.
};

Batch ForAll(const command::Action& action) {
  Batch batch;
  for (uint64_t id = 1; id <= kActors; ++id) batch.commands.push_back({ActorId{id}, action});
  return batch;
}

Trace Simulate(int threads, bool watched) {
  World world(kTickRate, LibraryOf(Subject()));
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena arena(threads);
  Dice dice;
  Ledger ledger;
  Frame frame;
  Hasher poses;
  Trace trace;
  std::map<size_t, int> done;  // By kind of command.
  Must(world.Apply(ForAll(command::Spawn{"subject"})));
  for (int tick = 0; tick <= kTicks; ++tick) {
    Batch batch = tick == kTicks ? ForAll(command::Despawn{}) : Batch{};
    while (tick < kTicks && batch.commands.size() < kCommandsATick)
      batch.commands.push_back(dice.Throw());
    const BatchResult result = Must(world.Apply(batch));
    for (size_t i = 0; i < batch.commands.size(); ++i) {
      if (result.outcomes[i]) ++done[batch.commands[i].action.index()];
    }
    arena.execute([&] { world.Step(frame); });
    Hasher state;
    for (const WorldEvent& event : frame.events()) {
      ledger.Note(event);
      state.Add(event.actor).Add(event.what.kind).Add(event.what.time).Add(event.what.weight);
    }
    trace.states.push_back(state.Add(world.StateHash()).value());
    for (size_t i = 0; watched && i < frame.size(); ++i) {
      if (Number(frame.actor(i).id) % kStride != 1) continue;  // The others get no commands.
      const Pose pose = Evaluate(frame.recipe(i));
      ExpectBoundedAndFinite(frame.recipe(i), pose);
      if (::testing::Test::HasFatalFailure()) return trace;
      poses.AddAll(pose.model);
    }
  }
  EXPECT_EQ(ledger.open(), 0U);
  EXPECT_GT(ledger.closed(), 10'000U);
  // Every kind of command succeeded, but for Malformed and SetField.
  EXPECT_EQ(done.size(), std::variant_size_v<command::Action> - 2)
      << ::testing::PrintToString(done);
  trace.poses = poses.value();
  return trace;
}

TEST(RandomCommands, PosesStayFiniteWindowsCloseAndNothingButTheCommandsChangesTheState) {
  const Trace first = Simulate(1, true);
  ASSERT_FALSE(HasFailure());
  EXPECT_EQ(Simulate(1, false).states, first.states);
  EXPECT_EQ(Simulate(4, false).states, first.states);
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    const Trace trace = Simulate(4, true);
    EXPECT_EQ(trace.states, first.states) << target;
    EXPECT_EQ(trace.poses, first.poses) << target;
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

}  // namespace
}  // namespace posed::test
