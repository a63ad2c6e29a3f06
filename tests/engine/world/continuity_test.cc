// No fade or interruption moves a joint, and no inertialized cut changes its velocity. The world
// ticks a thousand times a second, so that a jump stands far out from ordinary movement.

#include <algorithm>

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

constexpr int kRate = 1000;

// Every state leads to every other, each way with a trigger of its own.
std::shared_ptr<const Character> Subject(std::string_view blend, double seconds) {
  return WithGraph(MakeMannequin(), fmt::format(R"(
parameters: {{x: float, t0: trigger, t1: trigger, t2: trigger, t3: trigger}}
blend_spaces:
  gait:
    parameters: x
    smoothing: 0.3
    sync: [footstep_left, footstep_right]
    samples: [{{clip: idle, at: 0}}, {{clip: walk, at: 1}}, {{clip: run, at: 2}}]
machines:
  m:
    states: {{move: {{blend_space: gait}}, back: walk_back, jump: jump, none: }}
    transitions:
      - {{from: any, to: move, when: t0, blend: {0}, duration: {1}, restart: true}}
      - {{from: any, to: back, when: t1, blend: {0}, duration: {1}, sync: true}}
      - {{from: any, to: jump, when: t2, blend: {0}, duration: {1}, curve: smooth}}
      - {{from: any, to: none, when: t3, blend: {0}, duration: {1}, curve: ease_in}}
base: {{machine: m}}
layers:
  arms: {{mask: {{spine: 0.5, chest: 1}}}}
  more: {{mode: additive, weight: 0.3, reference: idle}})",
                                                blend, seconds));
}

command::Action AnyFade(std::mt19937& random, double fade, bool with_layers) {
  constexpr std::array kClips = {"idle", "walk", "run", "step_left"};
  constexpr std::array kShots = {"attack", "wave", "jump"};
  constexpr std::array kLayers = {"", "arms", "more"};
  const std::string clip = kClips[random() % kClips.size()];
  const std::string shot = kShots[random() % kShots.size()];
  const std::string any_layer = kLayers[random() % kLayers.size()];
  const std::string layer = with_layers ? any_layer : "";
  const std::string trigger = fmt::format("t{}", random() % 4);
  const std::array<command::Action, 12> actions = {
      command::Trigger{trigger},
      command::Trigger{trigger},
      command::Trigger{trigger},
      command::RunMachine{"m", "", layer, fade},
      command::RunMachine{"m", "", layer, fade},
      command::LoopClip{clip, layer, fade, Uniform(random, -1, 1), Uniform(random, 0, 1)},
      command::PlayOneShot{shot, layer, Uniform(random, 0, 1), 1, fade, fade},
      command::BeginDrivenOneShot{shot, fade, {0.5, {0.2, 0, 0}}},
      command::StopOneShot{fade},
      command::SwitchTo{clip, fade, Loop::kRepeat},
      layer.empty() ? command::Action(command::StopOneShot{fade}) : command::StopLayer{layer, fade},
      layer.empty() ? command::Action(command::PlayState{"move", "m", fade})
                    : command::SetLayerWeight{layer, Uniform(random, 0, 0.5F), fade},
  };
  return actions[random() % actions.size()];
}

// Follows the joints from tick to tick.
class Tracker {
 public:
  explicit Tracker(const std::shared_ptr<const Character>& character) : stage_(character, kRate) {
    stage_.Do(command::SetRootMotion{RootMotionMode::kReported});
    places_ = Places();
    velocities_.resize(places_.size());
  }

  Stage& stage() { return stage_; }

  // In metres a second, of the fastest joint, and of the one whose velocity changed most.
  struct Change {
    float speed = 0;
    float velocity = 0;
  };

  Change Tick() {
    stage_.Run(1);
    const std::vector<Vec3> places = Places();
    Change change;
    for (size_t i = 0; i < places.size(); ++i) {
      const Vec3 velocity = (places[i] - places_[i]) * float{kRate};
      change.speed = std::max(change.speed, glm::length(velocity));
      change.velocity = std::max(change.velocity, glm::distance(velocity, velocities_[i]));
      velocities_[i] = velocity;
    }
    places_ = places;
    return change;
  }

  // How far a command by itself moves any joint.
  float Apply(const command::Action& action) {
    stage_.Do(action);
    const std::vector<Vec3> places = Places();
    float furthest = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      furthest = std::max(furthest, glm::distance(places[i], places_[i]));
    }
    return furthest;
  }

 private:
  std::vector<Vec3> Places() {
    std::vector<Vec3> places;
    for (const Affine& joint : stage_.pose().model) places.push_back(joint.origin);
    return places;
  }

  Stage stage_;
  std::vector<Vec3> places_;
  std::vector<Vec3> velocities_;
};

// The fastest that the mannequin's own clips move a joint.
float FastestInAnyClip() {
  float fastest = 0;
  for (const char* clip : {"run", "attack", "wave", "jump"}) {
    Tracker tracker(Subject("cross_fade", 1));
    tracker.stage().Do(command::LoopClip{clip, "", 0});
    tracker.Tick();
    for (int tick = 0; tick < 1500; ++tick) fastest = std::max(fastest, tracker.Tick().speed);
  }
  return fastest;
}

TEST(Continuity, NoFadeOrInterruptionMakesAJointJump) {
  // A fade of 0.3 s takes a hand through at most about 3 m, and a spring peaks at three times that.
  const float limit = FastestInAnyClip() + 30;
  for (const char* blend : {"cross_fade", "inertialize"}) {
    for (const bool switched : {false, true}) {
      std::mt19937 random(switched ? 1 : 2);
      Tracker tracker(Subject(blend, 0.3));
      tracker.stage().Do(command::SetInertialization{switched});
      for (int round = 0; round < 400; ++round) {
        SCOPED_TRACE(fmt::format("{} {} round {}", blend, switched, round));
        tracker.stage().Do(command::SetParameter{"x", Uniform(random, 0, 2)});
        ASSERT_LT(tracker.Apply(AnyFade(random, Uniform(random, 0.3F, 0.8F), true)), 5e-4);
        // Mostly interruptions, and now and then a fade that is left to end.
        const int ticks = round % 40 == 0 ? 900 : static_cast<int>(random() % 30);
        for (int tick = 0; tick < ticks; ++tick) ASSERT_LT(tracker.Tick().speed, limit) << tick;
      }
    }
  }
}

TEST(Continuity, NorDoesOneBetweenPosesThatPassThroughBeingHalfATurnApart) {
  const Clip spin = MakeClip("spin", {Turns(kArm, {{0, Rz(120)}, {0.5, Rz(180)}, {1, Rz(240)}})});
  const std::array<command::Action, 4> fades = {
      command::LoopClip{"spin", "", 0.9}, command::LoopClip{"spin", "top", 0.9},
      command::PlayOneShot{.clip = "spin", .fade_in = 0.9}, command::SwitchTo{"spin", 0.9}};
  for (const command::Action& fade : fades) {
    Tracker tracker(GraphStick("{base: {clip: ten}, layers: {top: }}", {spin}));
    EXPECT_LT(tracker.Apply(fade), 1e-3);
    // The leg has 10 m to go, and a spring peaks at 3 times the mean speed. A jump would be 2,000.
    for (int tick = 0; tick < 950; ++tick) ASSERT_LT(tracker.Tick().speed, 40) << tick;
  }
}

TEST(Continuity, NorDoesSuchAFadeWithinTheMixer) {
  const Clip spin = MakeClip("spin", {Turns(kArm, {{0, Rz(120)}, {0.5, Rz(180)}, {1, Rz(240)}})});
  Tracker tracker(GraphStick("version: 1", {spin}));
  tracker.stage().Do(command::Play{"rise"});
  tracker.Tick();
  for (int tick = 0; tick < 950; ++tick) {
    ASSERT_LT(tracker.Apply(command::SwitchTo{"spin", 0.9}), 1e-3);
    ASSERT_LT(tracker.Tick().speed, 20) << tick;
  }
}

TEST(Continuity, NorDoesAPoseOverrideAsItTakesOverFromIkAndGivesBack) {
  Tracker tracker(Subject("cross_fade", 1));
  const Handle leg = tracker.stage().Do(command::AddIkChain{"thigh_l", "shin_l", "foot_l"});
  tracker.stage().Do(command::SetIk{leg, DVec3(0.2, 0.5, 0.3), 1, DVec3(1, 0.5, 1)});
  tracker.Tick();
  const command::SetPoseOverride fallen{{{"hips", {0, 0.2, 0}, Rx(-90)}}, 1, 0.3};
  for (const int ticks : {100, 100, 400, 400}) {
    const bool down = tracker.stage().actor().posture()->override_weight() > 0.3F;
    EXPECT_LT(tracker.Apply(down ? command::Action(command::ClearPoseOverride{0.3}) : fallen),
              1e-4);
    for (int tick = 0; tick < ticks; ++tick) ASSERT_LT(tracker.Tick().speed, 15) << tick;
  }
}

TEST(Continuity, AFadeWithNoTimeDoesJumpAndTheseTestsWouldSeeIt) {
  Tracker tracker(Subject("cross_fade", 0));
  tracker.stage().Do(command::Trigger{"t3"});
  EXPECT_GT(tracker.Tick().speed, FastestInAnyClip() + 30);
}

// The largest change of a joint's velocity on the tick of a cut, less what it would have had
// without the cut, for cuts between any two of the stack's sources.
float WorstKick(bool inertialized) {
  std::mt19937 random(3);
  const auto character = Subject(inertialized ? "inertialize" : "cross_fade", 2);
  Tracker cut(character);
  cut.stage().Do(command::SetInertialization{inertialized});
  cut.stage().Do(command::SetParameter{"x", 1.5});
  float worst = 0;
  for (int round = 0; round < 300; ++round) {
    for (int tick = static_cast<int>(2 + random() % 150); tick > 0; --tick) cut.Tick();
    Actor uncut = cut.stage().actor();
    Effects effects;
    uncut.Advance(kSecond / kRate, {}, effects);
    RecipeBook book;
    uncut.Emit(book);
    const Pose otherwise = Evaluate(book[0]);

    cut.stage().Do(AnyFade(random, 2, false));
    cut.Tick();
    const Pose after = cut.stage().pose();
    for (size_t i = 0; i < after.model.size(); ++i) {
      worst =
          std::max(worst, glm::distance(after.model[i].origin, otherwise.model[i].origin) * kRate);
    }
  }
  return worst;
}

TEST(Continuity, AnInertializedCutKeepsEveryJointsVelocity) {
  // The spring itself changes it by about 16 times the gap a second, so 0.05 m/s in one tick.
  EXPECT_LT(WorstKick(true), 0.1);
  EXPECT_GT(WorstKick(false), 0.3);
}

TEST(Continuity, AOneShotThatEndsAtSpeedKeepsIt) {
  GraphStage stage("version: 1", {Rises("fast", 0, 6)}, kRate);
  stage.Do(command::SetInertialization{true});
  stage.Do(command::PlayOneShot{.clip = "fast", .fade_in = 0, .fade_out = 4});
  const float at_end = stage.HeightAfter(kRate);
  EXPECT_NEAR((stage.HeightAfter(1) - at_end) * kRate, 6, 0.05);
}

TEST(Continuity, SoDoesADrivenOneThatIsStopped) {
  GraphStage stage("version: 1", {}, kRate);
  stage.Do(command::SetInertialization{true});
  stage.Do(command::BeginDrivenOneShot{"rise"});
  for (int tick = 1; tick <= 100; ++tick) {
    stage.Do(command::DriveOneShot{3.0 * tick / kRate, {0, 2.0 * tick / kRate, 0}});
    stage.Run(1);
  }
  const float before = stage.pose().model[kLeg].origin.y;
  stage.Do(command::StopOneShot{4});
  stage.Run(1);
  EXPECT_NEAR((stage.pose().model[kLeg].origin.y - before) * kRate, 5, 0.05);
}

}  // namespace
}  // namespace posed::test
