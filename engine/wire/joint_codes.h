// The part of a body that holds the codes of the joints.

#pragma once

#include <cstdint>

#include "engine/core/result.h"
#include "engine/wire/actor_state.h"
#include "engine/wire/bits.h"

namespace posed::wire {

// Both are of one level.
void WriteJointCodes(const ActorState& state, const ActorState& base, BitWriter& out);

// `state` holds the base. `rescaled` is set if any code of a scale changes.
Status ReadJointCodes(BitReader& in, size_t slots, ActorState& state, bool& rescaled);

// Codes wrap around, so any two have a difference.
constexpr int32_t Difference(int32_t code, int32_t base) {
  return static_cast<int32_t>(static_cast<uint32_t>(code) - static_cast<uint32_t>(base));
}
constexpr int32_t Sum(int32_t base, int32_t difference) {
  return static_cast<int32_t>(static_cast<uint32_t>(base) + static_cast<uint32_t>(difference));
}

}  // namespace posed::wire
