// EXPECT_TRUE(Near(got, want)) for the maths types.

#pragma once

#include <algorithm>
#include <concepts>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/core/math.h"

namespace posed::test {

inline ::testing::AssertionResult Near(DVec3 got, DVec3 want, double tolerance = 1e-4) {
  if (glm::length(got - want) <= tolerance) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << fmt::format("({}, {}, {}) is not ({}, {}, {})", got.x,
                                                      got.y, got.z, want.x, want.y, want.z);
}

// Either sign of a quaternion is the same rotation.
template <std::same_as<Quat> Q>  // glm would otherwise convert a vector to one.
::testing::AssertionResult Near(Q got, Q want, double tolerance = 1e-4) {
  if (std::min(glm::length(got - want), glm::length(got + want)) <= tolerance) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << fmt::format("({}, {}, {}, {}) is not ({}, {}, {}, {})", got.x, got.y, got.z, got.w,
                        want.x, want.y, want.z, want.w);
}

}  // namespace posed::test
