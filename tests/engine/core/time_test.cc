#include "engine/core/time.h"

#include <random>

#include <gtest/gtest.h>

namespace posed {
namespace {

TEST(Time, AFloatBecomesTheFrameItStandsFor) {
  EXPECT_EQ(FromSeconds(0.3F), kSecond * 18 / 60);
  EXPECT_EQ(FromSeconds(0.7F), kSecond * 42 / 60);
  EXPECT_EQ(FromSeconds(32.0F / 30), kSecond * 32 / 30);
  EXPECT_EQ(FromSeconds(7.0F / 24), kSecond * 7 / 24);
  EXPECT_EQ(FromSeconds(0.123F), kSecond * 123 / 1000);
}

TEST(Time, ADoubleIsTakenAsItIs) {
  EXPECT_EQ(FromSeconds(0.30000001), kSecond * 3 / 10 + Time(7));
  EXPECT_EQ(FromSeconds(-2), -2 * kSecond);
  EXPECT_EQ(FromSeconds(2'592'000.25), kSecond * 2'592'000 + kSecond / 4);
}

TEST(Speed, ScalingDoesNotDependOnTheSteps) {
  std::mt19937 random(2);
  for (const double factor : {0.333333, -1.7, 999.999999, 0.0}) {
    const Speed speed(factor);
    Time elapsed{};
    Time scaled{};
    int32_t carry = 0;
    for (int i = 0; i < 1000; ++i) {
      const Time step(random() % 50'000'000);
      elapsed += step;
      scaled += speed.Scale(step, carry);
    }
    int32_t fresh = 0;
    EXPECT_EQ(scaled, speed.Scale(elapsed, fresh));
    EXPECT_NEAR(ToSeconds(scaled), ToSeconds(elapsed) * factor, 1e-8);
  }
}

}  // namespace
}  // namespace posed
