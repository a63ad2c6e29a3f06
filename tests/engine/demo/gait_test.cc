#include "engine/demo/gait.h"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "tests/engine/demo/film.h"
#include "tests/support/near.h"

namespace posed::demo {
namespace {

using test::Film;
using test::kFootTolerance;
using test::Near;

class WalkAlongPath : public ::testing::Test {
 protected:
  Film Shoot(const RootPath& path, int frames) const {
    return {*skeleton_, Record(FollowPath("path", Walk(), path, frames), *skeleton_)};
  }

  static void ExpectPlantedFeet(const Film& film) {
    EXPECT_LT(film.Slide("_l"), kFootTolerance);
    EXPECT_LT(film.Slide("_r"), kFootTolerance);
    for (int shot = 0; shot <= film.last(); ++shot) {
      ASSERT_NEAR(film.Clearance(shot), 0, kFootTolerance) << "shot " << shot;
    }
  }

  const std::shared_ptr<const Skeleton> skeleton_ = MakeSkeleton();
};

TEST_F(WalkAlongPath, KeepsItsFeetPlantedAroundACircle) {
  constexpr double kRadius = 1.5;
  const auto circle = [](double frame) {
    const double turn = 2 * kPi * frame / 200;
    return Placement{kRadius * DVec3(1 - std::cos(turn), 0, std::sin(turn)), Degrees(turn)};
  };
  const Film film = Shoot(circle, 200);
  ExpectPlantedFeet(film);
  EXPECT_TRUE(Near(film.Point(film.last() / 2, "root", {0, 0, 1}), {2 * kRadius, 0, -1}));
}

TEST_F(WalkAlongPath, StartsAndStopsWithItsFeetSideBySide) {
  const auto two_metres = [](double frame) {
    return Placement{{0, 0, 1 - std::cos(kPi * std::clamp((frame - 30) / 70, 0.0, 1.0))}};
  };
  const Film film = Shoot(two_metres, 130);
  ExpectPlantedFeet(film);
  for (const char* foot : {"foot_l", "foot_r"}) {
    EXPECT_NEAR(film.Point(0, foot).z, kStandingPrint.position.z, 0.01);
    EXPECT_NEAR(film.Point(film.last(), foot).z, 2 + kStandingPrint.position.z, 0.01);
  }
}

TEST_F(WalkAlongPath, StandsStillOnAPathAtRest) {
  const Film film = Shoot([](double) { return Placement{}; }, 60);
  for (int shot = 0; shot <= film.last(); ++shot) {
    for (const char* joint : {"foot_l", "foot_r", "hand_l", "head"}) {
      ASSERT_TRUE(Near(film.Point(shot, joint), film.Point(0, joint))) << joint;
    }
  }
}

}  // namespace
}  // namespace posed::demo
