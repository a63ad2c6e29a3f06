// The mannequin, matching.

#include <gtest/gtest.h>

#include "engine/demo/mannequin.h"
#include "tests/support/graph_stage.h"

namespace posed::test {
namespace {

class FootLocksTest : public ::testing::Test, protected GraphStage {
 protected:
  FootLocksTest() : GraphStage(Must(Character::Create("mannequin", MakeMannequin()))) {
    Do(command::StartMatching{.fade = 0});
    Do(command::SetFootLocking{});
    Run(10);
  }

  using GraphStage::Run;

  DVec3 Ankle() {
    const int joint = Must(actor().character().skeleton().Find("foot_l"));
    return actor().view().placement.Point(pose().model[joint].origin) * DVec3(1, 0, 1);
  }

  // As a game would.
  void Push(double metres, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      Do(command::Place{{actor().view().placement.position + DVec3(metres / ticks, 0, 0)}});
      Run(1);
    }
  }
};

TEST_F(FootLocksTest, APlantedFootStaysWhileTheBodyMovesAndGoesBackWhenLetGo) {
  const DVec3 start = Ankle();
  Push(0.08, 8);
  EXPECT_TRUE(actor().foot_locks()->holds(0));
  EXPECT_TRUE(Near(Ankle(), start, 0.002));
  Do(command::SetFootLocking{false});
  Run(1);
  EXPECT_TRUE(Near(Ankle(), start, 0.01));
  Run(90);
  EXPECT_TRUE(Near(Ankle(), start + DVec3(0.08, 0, 0), 0.002));
  EXPECT_TRUE(frame().recipe(0).adjustments.empty());
}

TEST_F(FootLocksTest, AFootIsDraggedOnItsLeashAndTakenAlongByATeleport) {
  const DVec3 start = Ankle();
  Push(2, 40);
  EXPECT_TRUE(Near(Ankle(), start + DVec3(2 - 0.15 * 1.75, 0, 0), 0.002));
  const DVec3 dragged = Ankle();
  Push(1000, 1);
  EXPECT_TRUE(Near(Ankle(), dragged + DVec3(1000, 0, 0), 0.02));
}

TEST_F(FootLocksTest, AOneShotLetsTheFeetGoAndTheGamesOwnIkComesLast) {
  Push(0.08, 8);
  Do(command::SetIk{"foot_l", DVec3(0.2, 0.4, 0.3)});
  EXPECT_TRUE(Near(Ankle(), {0.2, 0, 0.3}, 1e-3));
  Do(command::PlayOneShot{"jump"});
  Run(1);
  EXPECT_FALSE(actor().foot_locks()->holds(0));
}

TEST(MatchingMannequin, KeepsEverySpeedFromAStrollToARun) {
  Stage stage(Must(Character::Create("mannequin", MakeMannequin())));
  stage.Do(command::SetRootMotion{RootMotionMode::kApplied});
  stage.Do(command::StartMatching{});
  for (int tenths = 4; tenths <= 44; tenths += 2) {
    stage.Do(command::SetIntent{});
    stage.Run(180);
    stage.Do(command::SetIntent{{0, 0, tenths / 10.0}});
    stage.Run(120);
    const double start = stage.actor().view().placement.position.z;
    stage.Run(300);
    EXPECT_NEAR((stage.actor().view().placement.position.z - start) / 5, tenths / 10.0, 0.2);
  }
}

}  // namespace
}  // namespace posed::test
