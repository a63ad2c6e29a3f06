#include "engine/world/contact.h"

#include <glm/gtc/quaternion.hpp>

#include "tests/support/near.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

const shape::Box kCube{{0, 0, 0}, DQuat(kNoRotation), {1, 1, 1}};

TEST(Contact, ARayMeetsASideAnEndOrAFace) {
  const shape::Capsule post{{0, 0, 0}, {0, 2, 0}, 0.5};
  EXPECT_NEAR(Cast({{0.3, 1, -5}}, kAxisZ, post).value_or(-1), 4.6, 1e-9);
  EXPECT_NEAR(Cast({{0.3, 9, 0}}, -kAxisY, post).value_or(-1), 6.6, 1e-9);
  EXPECT_EQ(Cast({{0.1, 1, 0}}, kAxisZ, post), 0);
  EXPECT_FALSE(Cast({{0, 1, 5}}, kAxisZ, post));
  EXPECT_FALSE(Cast({{0.51, 1, -5}}, kAxisZ, post));
  EXPECT_EQ(Cast({{0.9, 0.9, -5}}, kAxisZ, kCube), 4);
  EXPECT_NEAR(Cast({{0.3, 1, -1e9}}, kAxisZ, post).value_or(-1), 1e9 - 0.4, 1e-6);
}

TEST(Contact, ABallRoundsTheCornersOfABox) {
  EXPECT_NEAR(Cast({{1.3, 0, -5}, 0.5}, kAxisZ, kCube).value_or(-1), 3.6, 1e-9);
  EXPECT_FALSE(Cast({{1.4, 1.4, -5}, 0.5}, kAxisZ, kCube));
}

TEST(Contact, BoxesAreAsFarApartAsTheirNearestEdges) {
  const shape::Box one{{0, 0, 0}, DQuat(Rz(45)), {1, 1, 1}};
  const shape::Box other{{0, 4, 0}, DQuat(Rx(45)), {1, 1, 1}};
  const Contact contact = Closest(one, other);
  EXPECT_NEAR(contact.distance, 4 - 2 * std::sqrt(2), 1e-6);
  EXPECT_TRUE(Near(contact.point, {0, 4 - std::sqrt(2), 0}, 1e-3));
  EXPECT_TRUE(Near(contact.normal, {0, -1, 0}, 1e-3));
  const shape::Box inside{{0.5, 0, 0}, DQuat(kNoRotation), {0.1, 0.1, 0.1}};
  EXPECT_NEAR(Touching(kCube, inside).value_or(Contact{}).distance, -0.6, 1e-9);
  EXPECT_NEAR(Touching(inside, kCube).value_or(Contact{}).distance, -0.6, 1e-9);
}

class RandomSolids : public ::testing::Test {
 protected:
  double Number(float low, float high) { return Uniform(random_, low, high); }
  DVec3 Point(float size) {
    return {Number(-size, size), Number(-size, size), Number(-size, size)};
  }
  Shape Solid(bool box) {
    const DVec3 at = Point(1.5F);
    if (!box) return shape::Capsule{at, random_() % 4 == 0 ? at : Point(1.5F), Number(0.05F, 0.5F)};
    return shape::Box{at, glm::normalize(DQuat{Number(-1, 1), Point(1)}), glm::abs(Point(1))};
  }

  std::mt19937 random_{3};
};

// A ball can always go as far as the solid is from it.
TEST_F(RandomSolids, ACastStopsWhereMarchingDoes) {
  int hits = 0;
  for (int round = 0; round < 3000; ++round) {
    const Shape solid = Solid(round % 2 == 0);
    const Ball ball{Point(4), round % 3 == 0 ? 0 : Number(0, 0.5F)};
    const DVec3 direction = glm::normalize(Point(1.5F) - ball.center);
    double marched = 0;
    for (double gap = 1; gap > 1e-10 && marched < 20; marched += gap) {
      gap = std::max(0.0, Closest(ball.center + direction * marched, solid).distance - ball.radius);
    }
    const std::optional<double> cast = Cast(ball, direction, solid);
    ASSERT_EQ(cast.has_value(), marched < 20) << round;
    ASSERT_NEAR(cast.value_or(marched), marched, 1e-6) << round;
    hits += cast ? 1 : 0;
  }
  EXPECT_GT(hits, 500);
}

// Going to and fro between two convex solids ends at their nearest points.
TEST_F(RandomSolids, TheLeastDistanceIsThatOfAlternatingProjections) {
  int touching = 0;
  for (int round = 0; round < 400; ++round) {
    const Shape probe = Solid(round % 2 == 0);
    const Shape solid = Solid(round % 4 < 2);
    const auto project = [](DVec3 point, const Shape& onto) {
      const Contact contact = Closest(point, onto);
      return contact.distance <= 0 ? point : contact.point;
    };
    DVec3 point(0);
    for (int i = 0; i < 3000; ++i) point = project(project(point, probe), solid);
    const double apart = glm::distance(point, project(point, probe));
    const Contact contact = Closest(probe, solid);
    ASSERT_NEAR(std::max(contact.distance, 0.0), apart, 1e-3) << round;
    ASSERT_NEAR(Closest(contact.point, solid).distance, 0, 1e-6) << round;
    ASSERT_NEAR(glm::length(contact.normal), 1, 1e-6) << round;
    ASSERT_EQ(Touching(probe, solid).has_value(), contact.distance <= 0) << round;
    touching += contact.distance <= 0 ? 1 : 0;
  }
  EXPECT_GT(touching, 30);
}

}  // namespace
}  // namespace posed::test
