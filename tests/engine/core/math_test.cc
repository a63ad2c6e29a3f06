#include "engine/core/math.h"

#include <cmath>
#include <random>

#include <glm/gtc/quaternion.hpp>
#include <gtest/gtest.h>

#include "engine/core/trig.h"
#include "tests/support/near.h"

namespace posed {
namespace {

using test::Near;

TEST(Trig, AgreesWithLibm) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-20, 20);
  for (int i = 0; i < 10'000; ++i) {
    const double a = any(random);
    const double b = any(random);
    ASSERT_NEAR(Sin(a), std::sin(a), 1e-14);
    ASSERT_NEAR(Cos(a), std::cos(a), 1e-14);
    ASSERT_NEAR(Atan2(a, b), std::atan2(a, b), 1e-14);
    ASSERT_NEAR(Acos(a / 20), std::acos(a / 20), 1e-14);
  }
}

TEST(Trig, IsDefinedAtItsEdges) {
  EXPECT_EQ(Atan2(0, 0), 0);
  EXPECT_EQ(Atan2(0, -1), kPi);
  EXPECT_EQ(Acos(1.5), 0);
  EXPECT_EQ(Acos(-1.5), kPi);
}

TEST(Math, ATransformScalesThenRotatesThenTranslates) {
  const Affine matrix = ToAffine({{0, 0, 5}, AxisAngle(kAxisZ, Radians(90)), {2, 1, 1}});
  EXPECT_TRUE(Near(TransformPoint(matrix, {1, 0, 0}), {0, 2, 5}));
  EXPECT_TRUE(Near(TransformPoint(Inverse(matrix), {0, 2, 5}), {1, 0, 0}));
}

TEST(Math, DecomposingKeepsMirroredAndFlattenedMatrices) {
  for (const Vec3 scale : {Vec3(1, 2, 3), Vec3(1, -2, 3), Vec3(2, 0, 1)}) {
    const Affine matrix = ToAffine({{1, 2, 3}, AxisAngle({0.6F, 0, 0.8F}, 2), scale});
    const Affine again = ToAffine(Decompose(matrix));
    EXPECT_TRUE(Near(TransformPoint(again, {3, 5, 7}), TransformPoint(matrix, {3, 5, 7})));
  }
}

TEST(Math, SlerpTakesTheShorterArcAtASteadyRate) {
  const Quat to = AxisAngle(kAxisY, Radians(160));
  EXPECT_TRUE(Near(Slerp(kNoRotation, to, 0.25F), AxisAngle(kAxisY, Radians(40)), 1e-6));
  EXPECT_TRUE(Near(Slerp(kNoRotation, -to, 0.25F), AxisAngle(kAxisY, Radians(40)), 1e-6));
}

TEST(Math, AZeroQuaternionNormalizesToNoRotation) {
  EXPECT_EQ(Normalize(QuatXyzw(0, 0, 0, 0)), kNoRotation);
}

}  // namespace
}  // namespace posed
