#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "tests/engine/examples/example.h"
#include "tests/support/near.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;

const BlendSpace& Locomotion(const Character& character) {
  const auto& spaces = character.graph().blend_spaces;
  return *spaces[Must(spaces.Find("blend space", "locomotion"))];
}

// One move of a careless player: new floats, bools that are mostly as they began, and a trigger.
void Mash(Player& player, std::mt19937& random) {
  std::vector<std::string> triggers;
  for (const Parameter& parameter : player.character().graph().parameters) {
    const std::string& name = parameter.name;
    if (parameter.type == ParameterType::kTrigger) {
      triggers.push_back(name);
    } else if (parameter.type == ParameterType::kFloat) {
      const float reach = name == "aim_pitch" ? 90 : 9;
      player.Set(name, random() % 2 == 0 ? 0 : Uniform(random, -reach, reach));
    } else {
      const bool unusual = random() % 6 == 0;
      player.Switch(name, unusual != (name == "grounded"));
    }
  }
  player.Fire(triggers[random() % triggers.size()]);
}

class EachExample : public ::testing::TestWithParam<const Example*> {
 protected:
  void SetUp() override {
    POSED_NEEDS_CORPUS();
    character_ = Load(example_);
  }

  const Example& example_ = *GetParam();
  std::shared_ptr<const Character> character_;
};

INSTANTIATE_TEST_SUITE_P(Docs, EachExample, ::testing::Values(&kLibraryMannequin, &kKnight),
                         [](const auto& test) { return test.param->name; });

TEST_P(EachExample, LoadsWithNoWarnings) {
  EXPECT_THAT(character_->warnings(), ::testing::IsEmpty());
}

TEST_P(EachExample, ReachesEveryStateByParametersAndTriggers) {
  // A nested machine's states count as those of the machine around it.
  std::set<std::string> missing;
  const Graph& graph = character_->graph();
  std::vector<Opening> openings = {graph.opening};
  for (const Layer& layer : graph.layers) openings.push_back(layer.opening);
  for (const Opening& opening : openings) {
    const auto& states = graph.machines[std::get<int>(opening)].states;
    for (const State& state : states) missing.insert(states[state.leaf].path);
  }
  ASSERT_GE(missing.size(), 11);

  Player player(character_);
  std::mt19937 random(1);
  for (int move = 0; move < 1000; ++move) {
    Mash(player, random);
    player.Run(25);
    for (const WorldEvent& event : player.TakeEvents()) {
      if (event.what.kind == EventKind::kStateEntered) missing.erase(event.what.state());
    }
  }
  EXPECT_THAT(missing, ::testing::IsEmpty());
}

TEST_P(EachExample, StepsLeftAndRightInTurnWhileItsSpeedSweeps) {
  Player player(character_);
  for (int tick = 0; tick < 1200; ++tick) {
    player.Set(example_.speed, 5 - 4.3 * std::cos(tick * 0.01));
    player.Run(1);
  }
  const std::vector<std::string> steps = player.TakeCues();
  EXPECT_GE(steps.size(), 30);  // The slower walk has 1.5 a second.
  EXPECT_EQ(std::ranges::adjacent_find(steps), steps.end());
}

TEST_P(EachExample, PlantsTheFootThatEachStepNamesAtTheSpeedOfItsSample) {
  const BlendSpace& space = Locomotion(*character_);
  for (size_t i = 1; i < space.samples.size(); ++i) {  // The first is the idle.
    SCOPED_TRACE(space.samples[i].animation->source().name);
    const Vec2 at = space.map.points()[i];
    const bool sideways = example_.speed != "speed";
    const Vec3 velocity = sideways ? Vec3(at.x, 0, at.y) : Vec3(0, 0, at.x);
    Player player(character_, 240);
    player.Set(example_.speed, velocity.z);
    if (sideways) player.Set("velocity_x", velocity.x);
    player.Run(480);
    player.TakeEvents();

    for (int step = 0; step < 2; ++step) {
      std::vector<std::string> cues;
      for (int tick = 0; tick < 240 && cues.empty(); ++tick) {
        player.Run(1);
        cues = player.TakeCues();
      }
      ASSERT_EQ(cues.size(), 1);
      const std::string& toe = cues[0] == "footstep_left" ? example_.left_toe : example_.right_toe;
      // A walk lands on its heel, and rolls flat. A run is on the ground for only a few frames.
      const bool walks = glm::length(velocity) < 2;
      player.Run(walks ? 40 : 2);
      const Vec3 from = player.At(toe);
      const int ticks = walks ? 40 : 8;
      player.Run(ticks);
      const Vec3 to = player.At(toe);
      EXPECT_LT(std::max(from.y, to.y), 0.04);
      const Vec3 slip = (from - to) * Vec3(1, 0, 1) * (240.0F / static_cast<float>(ticks));
      EXPECT_TRUE(Near(slip, velocity, 0.12 * glm::length(velocity)));
    }
  }
}

TEST_P(EachExample, HasItsHitWindowOpenWhileTheBladeIsFastestAndAhead) {
  Player player(character_);
  const auto tip = [&] {
    const WorldTransform grip = TakeReadings(player.actor()).sockets.at(0);
    return Vec3(grip.position - player.position()) + grip.rotation * example_.blade * 0.8F;
  };
  player.Fire("attack");
  std::vector<std::string> cues;
  std::vector<std::string> cues_at_fastest;
  float fastest = 0;
  float reach = 0;
  Vec3 last = tip();
  for (int tick = 0; tick < 120; ++tick) {
    player.Run(1);
    for (const std::string& cue : player.TakeCues()) cues.push_back(cue);
    const Vec3 now = tip();
    if (cues.size() == 1) reach = std::max(reach, now.z);
    if (glm::distance(now, last) > fastest) {
      fastest = glm::distance(now, last);
      cues_at_fastest = cues;
    }
    last = now;
  }
  EXPECT_THAT(cues, ElementsAre("+hit", "-hit"));
  EXPECT_THAT(cues_at_fastest, ElementsAre("+hit"));
  EXPECT_GT(reach, 1);
}

TEST_P(EachExample, ClosesItsHitWindowWhenItEvadesInMidSwing) {
  Player player(character_);
  player.Fire("attack");
  player.Run(24);
  EXPECT_THAT(player.TakeCues(), ElementsAre("+hit"));
  player.Fire(example_.evade);
  player.Run(120);
  EXPECT_THAT(player.TakeCues(),
              ::testing::UnorderedElementsAre("-hit", "+invulnerable", "-invulnerable"));
}

TEST_P(EachExample, FlinchesBackOverARunAndReturnsToIt) {
  Player hurt(character_);
  Player whole(character_);
  const auto lead = [&](int ticks) {
    hurt.Run(ticks);
    whole.Run(ticks);
    return hurt.At(example_.head) - whole.At(example_.head);
  };
  hurt.Set(example_.speed, 4);
  whole.Set(example_.speed, 4);
  lead(60);
  hurt.Fire("hurt");
  float recoil = 0;
  for (int tick = 0; tick < 30; ++tick) recoil = std::max(recoil, -lead(1).z);
  EXPECT_GT(recoil, 0.1);
  EXPECT_TRUE(Near(lead(60), {0, 0, 0}));
}

TEST_P(EachExample, RaisesItsGuardAndLeavesItsLegs) {
  Player guarded(character_);
  Player open(character_);
  guarded.Switch(example_.guard, true);
  for (Player* player : {&guarded, &open}) {
    player->Set(example_.speed, 1);
    player->Run(60);
  }
  const auto left_hand = [](Player& player) {
    return TakeReadings(player.actor()).sockets.at(1).position;
  };
  EXPECT_GT(left_hand(guarded).y, left_hand(open).y + 0.1);
  EXPECT_TRUE(Near(guarded.At(example_.left_toe), open.At(example_.left_toe)));
}

TEST_P(EachExample, PutsEachFootOnItsTarget) {
  Player player(character_);
  const DVec3 left{0.17, 0.3, 0.1};
  const DVec3 right{-0.17, 0.25, -0.05};
  player.Do(command::SetIk{"foot_l", left});
  player.Do(command::SetIk{"foot_r", right});
  player.Run(30);
  const Skeleton& skeleton = character_->skeleton();
  const auto ankle = [&](const std::string& toe) {
    return player.pose().model[skeleton.parents()[Must(skeleton.Find(toe))]].origin;
  };
  EXPECT_TRUE(Near(ankle(example_.left_toe), left));
  EXPECT_TRUE(Near(ankle(example_.right_toe), right));
}

TEST_P(EachExample, DiesFromAnyStateAndStaysDown) {
  for (const std::string& trigger : {std::string("jump"), std::string("attack"), example_.evade}) {
    Player player(character_);
    player.Fire(trigger);
    player.Run(10);
    player.Switch("dead", true);
    player.Switch("grounded", false);
    player.Run(200);
    player.Fire(trigger);
    player.Run(20);
    EXPECT_LT(player.At(example_.head).y, 0.4) << trigger;
  }
}

// At 1,000 ticks a second the fastest hand moves under 5 cm a tick, so a jump stands out.
TEST_P(EachExample, MovesNoJointWithAJump) {
  Player player(character_, 1000);
  std::mt19937 random(2);
  Pose last = player.pose();
  for (int move = 0; move < 200; ++move) {
    Mash(player, random);
    for (int tick = 0; tick < 200; ++tick) {
      player.Run(1);
      Pose now = player.pose();
      for (size_t joint = 0; joint < now.model.size(); ++joint) {
        // NaN fails this too.
        ASSERT_LT(glm::distance(now.model[joint].origin, last.model[joint].origin), 0.05)
            << "joint " << joint << " on tick " << tick << " of move " << move;
      }
      last = std::move(now);
    }
  }
}

TEST(QuaterniusExample, RollsForwardsByItsRoot) {
  POSED_NEEDS_CORPUS();
  Player player(Load(kLibraryMannequin));
  player.Fire("roll");
  player.Run(120);
  // The root goes 4.99 m at 5.76 m/s, and the fade in of 0.1 s takes half of its share.
  EXPECT_TRUE(Near(player.position(), {0, 0, 4.99 - 5.76 * 0.05}, 0.06));
}

TEST(QuaterniusExample, PointsItsPistolAtThePitchThatItIsGiven) {
  POSED_NEEDS_CORPUS();
  Player player(Load(kLibraryMannequin));
  player.Switch("aiming", true);
  for (const double pitch : {-60.0, 0.0, 45.0}) {
    player.Set("aim_pitch", pitch);
    player.Run(60);
    const Vec3 barrel = TakeReadings(player.actor()).sockets.at(0).rotation * kAxisY;
    EXPECT_NEAR(Degrees(std::atan2(barrel.y, barrel.z)), pitch, 20);
  }
}

TEST(KayKitExample, DodgesTheWayThatItIsGoing) {
  POSED_NEEDS_CORPUS();
  const auto knight = Load(kKnight);
  for (const DVec3 way : {DVec3(1, 0, 0), DVec3(-1, 0, 0), DVec3(0, 0, 1), DVec3(0, 0, -1)}) {
    Player player(knight);
    player.Set("velocity_x", way.x);
    player.Set("velocity_z", way.z);
    player.Fire("dodge");
    player.Run(60);
    EXPECT_GT(glm::dot(player.position(), way), 0.2);
  }
}

TEST(KayKitExample, HitsTwiceForASecondPress) {
  POSED_NEEDS_CORPUS();
  Player player(Load(kKnight));
  player.Fire("attack");
  player.Run(20);
  player.Fire("attack");
  player.Run(120);
  EXPECT_THAT(player.TakeCues(), ElementsAre("+hit", "-hit", "+hit", "-hit"));
}

}  // namespace
}  // namespace posed::test
