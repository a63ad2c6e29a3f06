#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "engine/demo/mannequin.h"
#include "engine/graph/character.h"
#include "engine/world/readings.h"
#include "tests/engine/demo/film.h"
#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;

const std::shared_ptr<const Character>& Mannequin() {
  static const auto character = Must(Character::Create("mannequin", MakeMannequin()));
  return character;
}

const BlendSpace& SpaceNamed(std::string_view name) {
  const auto& spaces = Mannequin()->graph().blend_spaces;
  return *spaces[Must(spaces.Find("blend space", name))];
}

// Degrees towards +X, and up.
DVec3 Heading(double yaw, double pitch) {
  const double level = std::cos(Radians(pitch));
  return {level * std::sin(Radians(yaw)), std::sin(Radians(pitch)), level * std::cos(Radians(yaw))};
}

TEST(MannequinGraph, CompilesWithNoWarnings) {
  EXPECT_THAT(Mannequin()->warnings(), ::testing::IsEmpty());
  EXPECT_EQ(Mannequin()->graph().machines.size(), 2);
}

TEST(MannequinGraph, PlacesEachGaitAtItsVelocity) {
  const BlendSpace& space = SpaceNamed("locomotion");
  ASSERT_EQ(space.samples.size(), 6);
  for (size_t i = 0; i < space.samples.size(); ++i) {
    const Clip& clip = space.samples[i].animation->source();
    const Film film(Mannequin()->skeleton(), clip);
    const Vec2 at = space.map.points()[i];
    EXPECT_TRUE(Near(film.Point(film.last(), "root") / clip.duration, {at.x, 0, at.y}));
  }
}

TEST(MannequinGraph, PlacesEachAimPoseWhereItLooks) {
  const BlendSpace& space = SpaceNamed("aim");
  ASSERT_EQ(space.samples.size(), 9);
  for (size_t i = 0; i < space.samples.size(); ++i) {
    const Film film(Mannequin()->skeleton(), space.samples[i].animation->source());
    const Vec2 at = space.map.points()[i];
    EXPECT_TRUE(Near(film.Point(0, "head", kAxisZ) - film.Point(0, "head"), Heading(at.x, at.y)));
  }
}

class RunningMannequin : public ::testing::Test, protected Stage {
 protected:
  RunningMannequin() : Stage(Mannequin()) { Do(command::SetRootMotion{RootMotionMode::kApplied}); }

  using Stage::Run;

  void Set(const std::string& name, double value) { Do(command::SetParameter{name, value}); }
  void Steer(double x, double z) {
    Set("velocity_x", x);
    Set("velocity_z", z);
  }

  static int IndexOf(std::string_view joint) { return Must(Mannequin()->skeleton().Find(joint)); }
  Affine Model(std::string_view joint) { return pose().model[IndexOf(joint)]; }
  Vec3 At(std::string_view joint) { return Model(joint).origin; }
  DVec3 position() const { return actor().view().placement.position; }

  // Since the last call: the states entered, and the windows opened and closed.
  std::vector<std::string> Story() {
    std::vector<std::string> story;
    for (const WorldEvent& event : TakeEvents()) {
      const Event& what = event.what;
      if (what.kind == EventKind::kStateEntered) story.push_back(what.state());
      if (what.kind == EventKind::kWindowOpened || what.kind == EventKind::kWindowClosed) {
        story.push_back((what.kind == EventKind::kWindowOpened ? "+" : "-") +
                        std::get<std::string>(*what.payload()));
      }
    }
    return story;
  }
};

TEST_F(RunningMannequin, TravelsAtAboutTheVelocityThatItIsGiven) {
  for (const Vec2 want : {Vec2(0, 0), Vec2(0, 0.7), Vec2(0, 1.4), Vec2(0, 2.6), Vec2(0, 3.8),
                          Vec2(0, -0.5), Vec2(0.3, 0), Vec2(-0.3, 0.5), Vec2(0.3, -0.4)}) {
    Steer(want.x, want.y);
    Run(120);
    const DVec3 start = position();
    Run(600);
    // Strides and cycles are blended apart, so each gait counts by its cycle over their mean.
    const BlendSpace& space = SpaceNamed("locomotion");
    const BlendShares shares = space.map.At(want);
    Vec2 stride(0);
    float cycle = 0;
    float gaits = 0;
    for (int i = 0; i < shares.count; ++i) {
      if (shares.samples[i] == 0) continue;  // The idle has no sync markers.
      const auto seconds =
          static_cast<float>(space.samples[shares.samples[i]].animation->source().duration);
      stride += space.map.points()[shares.samples[i]] * seconds * shares.weights[i];
      cycle += seconds * shares.weights[i];
      gaits += shares.weights[i];
    }
    const Vec2 blended = gaits > 0 ? stride * gaits / cycle : stride;
    EXPECT_TRUE(
        Near((position() - start) / 10.0, {blended.x, 0, blended.y}, 0.02 * glm::length(want)));
    EXPECT_LE(glm::distance(blended, want), 0.2 * glm::length(want));
  }
}

TEST_F(RunningMannequin, StepsLeftAndRightInTurnWhileItsGaitChanges) {
  Steer(0, 1.4);
  Run(60);
  TakeEvents();
  for (int tick = 0; tick < 600; ++tick) {
    Steer(0.2 * std::sin(tick * 0.02), 2.4 - std::cos(tick * 0.03));
    Run(1);
  }
  std::vector<Payload> steps;
  for (const WorldEvent& event : TakeEvents()) {
    if (event.what.kind == EventKind::kMarker) steps.push_back(*event.what.payload());
  }
  EXPECT_GE(steps.size(), 20);  // A walk's two a second.
  EXPECT_EQ(std::ranges::adjacent_find(steps), steps.end());
}

TEST_F(RunningMannequin, JumpsAndGoesBackToItsRun) {
  Steer(0, 3.8);
  Run(60);
  TakeEvents();
  Do(command::Trigger{"jump"});
  Run(50);  // The top of the jump.
  EXPECT_GT(std::min(At("toe_l").y, At("toe_r").y), 0.25);
  Run(70);
  EXPECT_THAT(Story(), ElementsAre("jump", "move"));
  const DVec3 start = position();
  Run(60);
  EXPECT_TRUE(Near(position() - start, {0, 0, 3.8}, 0.01));
}

TEST_F(RunningMannequin, InertializesIntoAnAttackThatHitsOnce) {
  Steer(0, 1.4);
  Run(60);
  TakeEvents();
  Do(command::Trigger{"attack"});
  Run(1);
  EXPECT_TRUE(actor().stack().inertializing());
  Run(100);
  EXPECT_THAT(Story(), ElementsAre("attack", "+hit", "-hit", "move"));
}

TEST_F(RunningMannequin, EntersMoveAtItsSpawnPoint) {
  Do(command::Trigger{"jump"});
  Run(10);
  TakeEvents();
  Do(command::Enter{"spawn"});
  Run(1);
  EXPECT_THAT(Story(), ElementsAre("move"));
}

TEST_F(RunningMannequin, WavesWithItsRightArmAloneOverARun) {
  Stage plain(Mannequin());
  plain.Do(command::SetRootMotion{RootMotionMode::kApplied});
  plain.Do(command::SetParameter{"velocity_z", 3.8});
  Steer(0, 3.8);
  Do(command::Trigger{"wave"});
  Run(60);
  plain.Run(60);
  EXPECT_GT(At("hand_r").y, At("shoulder_r").y + 0.1);
  for (const char* joint : {"hand_l", "head", "foot_r"}) {
    EXPECT_TRUE(Near(At(joint), plain.pose().model[IndexOf(joint)].origin)) << joint;
  }
  Run(120);
  plain.Run(120);
  EXPECT_TRUE(Near(At("hand_r"), plain.pose().model[IndexOf("hand_r")].origin));
}

TEST_F(RunningMannequin, LooksWhereItAimsAndLeavesItsFeet) {
  const Vec3 foot = At("foot_l");
  for (const Vec2 aim : {Vec2(60, 40), Vec2(-30, 0), Vec2(25, -30), Vec2(-45, 15), Vec2(170, 0)}) {
    Set("aim_yaw", aim.x);
    Set("aim_pitch", aim.y);
    Run(40);                                       // For the smoothing.
    Do(command::Seek{.to = 0, .by_phase = true});  // Where the idle looks straight ahead.
    Run(1);
    EXPECT_TRUE(Near(Model("head").z, Heading(std::min(aim.x, 60.0F), aim.y), Radians(4)));
    EXPECT_TRUE(Near(At("foot_l"), foot, 1e-3));
  }
}

TEST_F(RunningMannequin, PutsEachFootOnAStep) {
  const DVec3 left{0.15, 0.3, 0.2};
  const DVec3 right{-0.15, 0.2, -0.1};
  Do(command::SetIk{"foot_l", left});
  Do(command::SetIk{"foot_r", right});
  Run(1);
  EXPECT_TRUE(Near(At("foot_l"), left));
  EXPECT_TRUE(Near(At("foot_r"), right));
}

TEST_F(RunningMannequin, CarriesItsWeaponInItsRightPalm) {
  Do(command::Trigger{"attack"});
  Run(34);
  EXPECT_TRUE(Near(TakeReadings(actor()).sockets.at(0).position - position(),
                   TransformPoint(Model("hand_r"), {0, -0.08, 0})));
}

TEST_F(RunningMannequin, LeavesItsCapeAtRestUntilItIsSwitchedOn) {
  Steer(0, 3.8);
  Run(120);
  EXPECT_TRUE(Near(pose().local[IndexOf("cape_m_0")].rotation, kNoRotation));

  Do(command::SetGarment{"cape", true});
  Run(180);
  // A drag of 2.5 leans limp cloth by atan(2.5 * 3.8 / 9.81), or 44 degrees. Its spring takes some.
  const Vec3 hang = At("cape_m_3") - At("cape_m_0");
  EXPECT_NEAR(Degrees(std::atan2(-hang.z, -hang.y)), 37, 7);
}

TEST_F(RunningMannequin, EndsWithItsCapeBehindItWhateverItHasDone) {
  Do(command::SetGarment{"cape", true});
  std::mt19937 random(7);
  for (int round = 0; round < 40; ++round) {
    for (int move = 0; move < 6; ++move) {
      Steer(Uniform(random, -0.6F, 0.6F), Uniform(random, -3, 6));
      Set("aim_yaw", Uniform(random, -60, 60));
      if (random() % 4 == 0) Do(command::Trigger{random() % 2 == 0 ? "jump" : "attack"});
      if (random() % 3 == 0) Do(command::Place{{.rotation = Ry(Uniform(random, 0, 360))}});
      Run(25);
    }
    Steer(0, 0);
    Set("aim_yaw", 0);
    Run(300);
    for (const char* tip : {"cape_l_3", "cape_m_3", "cape_r_3"}) {
      ASSERT_LT(At(tip).z, At("hips").z - 0.05) << tip << " in round " << round;
    }
    ASSERT_GT(At("cape_l_3").x, At("cape_m_3").x) << round;
    ASSERT_GT(At("cape_m_3").x, At("cape_r_3").x) << round;
  }
}

}  // namespace
}  // namespace posed::test
