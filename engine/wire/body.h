// The body of a record: one actor's state, coded against an earlier one or against none.

#pragma once

#include <cstdint>
#include <vector>

#include "engine/wire/actor_state.h"
#include "engine/wire/schema.h"

namespace posed::wire {

// Appends whole bytes that depend on nothing but the three values, so subscribers with one base can
// share them. `base` is null for none. Both states are of this schema, and may have any forms.
void EncodeBody(const Schema& schema, const ActorState& state, const ActorState* base,
                std::vector<uint8_t>& out);

// For StreamDecoder. `state` holds the base, or else the schema's origin(), and becomes the state
// at `time`. After a failure it is fit for nothing. `spare` is scratch memory.
Status DecodeBody(const Schema& schema, BitReader& in, Time time, ActorState& state,
                  RecipeState& spare);

}  // namespace posed::wire
