// The words that a graph's source and its compiled form have in common.

#pragma once

#include <cstdint>

namespace posed {

enum class ParameterType : uint8_t { kFloat, kInt, kBool, kTrigger };

enum class Comparison : uint8_t { kLess, kAtMost, kEqual, kUnequal, kAtLeast, kGreater };

// Of a cross-fade.
enum class Easing : uint8_t { kLinear, kSmooth, kEaseIn, kEaseOut };

// Which transitions may start before one is over.
enum class InterruptedBy : uint8_t { kAny, kHigherPriority, kNone };

// What motion matching compares. All are in the root's frame.
enum class FeatureKind : uint8_t {
  kPositions,        // x, y and z of each joint.
  kVelocities,       // The same, over the ground, in a second.
  kFuturePositions,  // x and z of the root at each future time.
  kFutureFacings,    // x and z of the root's +Z at each future time.
};

}  // namespace posed
