#include "engine/graph/blend_map.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include <glm/geometric.hpp>
#include <gmock/gmock.h>

#include "tests/support/results.h"

namespace posed::test {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using DVec2 = glm::dvec2;
using Points = std::vector<Vec2>;

std::vector<float> Weights(const BlendMap& map, Vec2 value) {
  const BlendShares shares = map.At(value);
  std::vector<float> weights(map.points().size());
  for (int i = 0; i < shares.count; ++i) weights[shares.samples[i]] = shares.weights[i];
  return weights;
}

auto Are(const std::vector<float>& weights, float tolerance = 1e-6F) {
  return Pointwise(FloatNear(tolerance), weights);
}

Points Grid(int columns, int rows, float step) {
  Points points;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) points.push_back(Vec2(x - 1, y - 1) * step);
  }
  return points;
}

// Shapes within 3 of the origin, each in a shuffled order.
std::vector<Points> Shapes(std::mt19937& random) {
  std::vector<Points> shapes = {Grid(2, 2, 1),    Grid(3, 3, 1.4F), Grid(8, 8, 0.3F),
                                Grid(5, 1, 0.7F), Grid(1, 4, 1),    Grid(1, 1, 1)};
  std::uniform_real_distribution<float> any(-2, 2);
  for (const int count : {3, 4, 8, 17, 63}) {
    Points ring(count);
    Points cloud(count);
    for (int i = 0; i < count; ++i) {
      ring[i] = 2.0 * DVec2(std::cos(2 * M_PI * i / count), std::sin(2 * M_PI * i / count));
      cloud[i] = {any(random), any(random)};
    }
    shapes.insert(shapes.end(), {ring, cloud});
    ring.emplace_back(0, 0);
    shapes.push_back(ring);
  }
  // Turned, a grid's sides are straight only as far as floats allow.
  for (int i = 0; i < 12; ++i) {
    const float angle = any(random);
    Points turned = Grid(2 + i % 6, 1 + i % 4, 0.3F);
    for (Vec2& p : turned)
      p = Vec2(std::cos(angle), std::sin(angle)) * p.x +
          Vec2(-std::sin(angle), std::cos(angle)) * p.y;
    shapes.push_back(turned);
  }
  for (Points& points : shapes) std::ranges::shuffle(points, random);
  return shapes;
}

TEST(BlendMap, OneSampleTakesEveryValue) {
  const BlendMap map = Must(BlendMap::Create(Points{{2, 3}}));
  EXPECT_THAT(Weights(map, {-7, 9}), Are({1}));
  EXPECT_EQ(map.At({-7, 9}).value, Vec2(2, 3));
}

TEST(BlendMap, ALineBlendsNeighboursAndClampsToItsEnds) {
  const BlendMap map = Must(BlendMap::Create(Points{{4, 0}, {0, 0}, {1, 0}}));
  EXPECT_THAT(Weights(map, {0.25, 0}), Are({0, 0.75, 0.25}));
  EXPECT_THAT(Weights(map, {2, 0}), Are({1.F / 3, 0, 2.F / 3}));
  EXPECT_THAT(Weights(map, {-1, 0}), Are({0, 1, 0}));
  EXPECT_EQ(map.At({0.001F, 0}).value, Vec2(0.001F, 0));
  EXPECT_EQ(map.At({9, 0}).value, Vec2(4, 0));
}

TEST(BlendMap, AValueIsProjectedOnPointsThatAreInLineAsDecimals) {
  const BlendMap map =
      Must(BlendMap::Create(Points{{0.1, 0.3}, {0.2, 0.6}, {0.3, 0.9}, {0.7, 2.1}}));
  for (const float side : {-5.F, 0.F, 5.F}) {
    EXPECT_THAT(Weights(map, Vec2(0.25, 0.75) + Vec2(3, -1) * side), Are({0, 0.5, 0.5, 0}, 1e-4F));
  }
}

TEST(BlendMap, WeightsAreBarycentricInsideAndOfTheNearestPointOutside) {
  const BlendMap map = Must(BlendMap::Create(Points{{0, 0}, {0, 2}, {2, 0}}));
  EXPECT_THAT(Weights(map, {0.5, 1}), Are({0.25, 0.5, 0.25}));
  EXPECT_THAT(Weights(map, {0.5, -3}), Are({0.75, 0, 0.25}));
  EXPECT_THAT(Weights(map, {-1, 9}), Are({0, 1, 0}));
  EXPECT_THAT(Weights(map, {2, 2}), Are({0, 0.5, 0.5}));
  EXPECT_EQ(map.At({2, 2}).value, Vec2(1, 1));
}

TEST(BlendMap, ASampleOnASlantedSideCountsBeyondIt) {
  for (int i = 1; i < 14; ++i) {
    const Vec2 middle(0.1 * i, 1.4 - 0.1 * i);
    const BlendMap map = Must(BlendMap::Create(Points{{0, 0}, {1.4, 0}, {0, 1.4}, middle}));
    EXPECT_THAT(Weights(map, middle + 1.F), Are({0, 0, 0, 1}, 1e-4F)) << i;
  }
}

TEST(BlendMap, IsExactAtItsSamples) {
  std::mt19937 random(1);
  std::vector<Points> shapes = Shapes(random);
  // Clouds that are barely too thick to count as lines.
  std::uniform_real_distribution<float> any(-1, 1);
  for (int i = 0; i < 300; ++i) {
    Points& thin = shapes.emplace_back(12);
    for (Vec2& point : thin) point = {any(random), any(random) * 2e-5F};
  }
  for (const Points& points : shapes) {
    const BlendMap map = Must(BlendMap::Create(points));
    for (size_t i = 0; i < points.size(); ++i) {
      const BlendShares shares = map.At(points[i]);
      ASSERT_EQ(shares.count, 1);
      EXPECT_EQ(shares.samples[0], i);
      EXPECT_EQ(shares.weights[0], 1);
      EXPECT_EQ(shares.value, points[i]);
    }
  }
}

TEST(BlendMap, WeightsSumToOneAndMakeTheNearestPointOfTheHull) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> any(-3, 3);
  for (const Points& points : Shapes(random)) {
    const BlendMap map = Must(BlendMap::Create(points));
    for (int round = 0; round < 300; ++round) {
      const Vec2 value = Vec2(any(random), any(random)) * (round % 2 == 0 ? 1.F : 0.3F);
      const BlendShares shares = map.At(value);
      double total = 0;
      DVec2 made(0);
      for (int i = 0; i < shares.count; ++i) {
        ASSERT_GT(shares.weights[i], 0);
        ASSERT_TRUE(i == 0 || shares.samples[i] > shares.samples[i - 1]);
        total += shares.weights[i];
        made += DVec2(points[shares.samples[i]]) * double{shares.weights[i]};
      }
      ASSERT_NEAR(total, 1, 1e-6);
      ASSERT_LT(glm::distance(made, DVec2(shares.value)), 1e-5);
      // A point of a hull is the nearest if no sample lies ahead of it.
      for (const Vec2 point : points) {
        ASSERT_LT(glm::dot(DVec2(value) - made, DVec2(point) - made), 1e-4);
      }
    }
  }
}

TEST(BlendMap, NoSampleLiesInTheCircleOfThreeThatBlend) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(-1, 2);
  int checked = 0;
  for (const Points& points : Shapes(random)) {
    const BlendMap map = Must(BlendMap::Create(points));
    for (int round = 0; round < 100; ++round) {
      const BlendShares shares = map.At({any(random), any(random)});
      if (shares.count < 3) continue;
      const DVec2 a = points[shares.samples[0]];
      const DVec2 b = DVec2(points[shares.samples[1]]) - a;
      const DVec2 c = DVec2(points[shares.samples[2]]) - a;
      const DVec2 turned = c * glm::dot(b, b) - b * glm::dot(c, c);
      const DVec2 centre = DVec2(turned.y, -turned.x) / (2 * (b.x * c.y - b.y * c.x));
      for (const Vec2 point : points) {
        ASSERT_GT(glm::distance(DVec2(point) - a, centre), glm::length(centre) * (1 - 1e-5));
      }
      ++checked;
    }
  }
  EXPECT_GT(checked, 500);
}

// Halving a step along which the weights change by much finds any jump that is in it.
TEST(BlendMap, WeightsNeverJump) {
  std::mt19937 random(4);
  std::uniform_real_distribution<float> any(-3, 3);
  for (const Points& points : Shapes(random)) {
    const BlendMap map = Must(BlendMap::Create(points));
    const auto change = [&](Vec2 from, Vec2 to) {
      const std::vector<float> before = Weights(map, from);
      const std::vector<float> after = Weights(map, to);
      float sum = 0;
      for (size_t i = 0; i < before.size(); ++i) sum += std::abs(after[i] - before[i]);
      return sum;
    };
    for (int round = 0; round < 40; ++round) {
      Vec2 from = points[random() % points.size()];
      Vec2 to(any(random), any(random));
      for (int i = 0; i < 22; ++i) {
        const Vec2 middle = (from + to) / 2.F;
        (change(from, middle) > change(middle, to) ? to : from) = middle;
      }
      ASSERT_LT(change(from, to), 0.01);
    }
  }
}

TEST(BlendMap, TakesAnyFiniteValueAtAnyScale) {
  for (const float step : {1e-40F, 1e-10F, 1.F, 1e9F, 1e38F}) {
    const BlendMap map = Must(BlendMap::Create(Grid(3, 3, step)));
    EXPECT_THAT(Weights(map, {0, step}), Are({0, 0, 0, 0, 0, 0, 0, 1, 0}));
    EXPECT_THAT(Weights(map, {FLT_MAX, -FLT_MAX}), Are({0, 0, 1, 0, 0, 0, 0, 0, 0}));
  }
}

TEST(BlendMap, RefusesTwinsAndWrongCounts) {
  const auto create = [](const Points& points) { return BlendMap::Create(points); };
  EXPECT_TRUE(Fails(create({{1, 1}, {1, 1}}), ErrorCode::kInvalid, "samples 0 and 1"));
  EXPECT_TRUE(Fails(create({{0, 0}, {1000, 0}, {0, 0.0009}}), ErrorCode::kInvalid, "0 and 2"));
  EXPECT_THAT(Weights(Must(create({{0, 0}, {1000, 0}, {0, 0.002}})), {0, 0.002}), Are({0, 0, 1}));
  EXPECT_TRUE(Fails(create({{0, NAN}}), ErrorCode::kInvalid, "not finite"));
  EXPECT_TRUE(Fails(create({}), ErrorCode::kInvalid, "at least one"));
  EXPECT_TRUE(Fails(create(Grid(13, 5, 1)), ErrorCode::kOverLimit, "limit of 64"));
}

}  // namespace
}  // namespace posed::test
