// One recipe, coded against an earlier one. See docs/wire-recipes.md.

#pragma once

#include "engine/core/time.h"
#include "engine/wire/bits.h"
#include "engine/wire/recipe_state.h"

namespace posed::wire {

inline constexpr uint32_t kRecipeFormatVersion = 1;

// The bits depend on nothing but the arguments' values. `base` is null for none, and `elapsed` is
// the world's time from it to `now`. Neither state is empty.
void EncodeRecipe(const RecipeState& now, const RecipeState* base, Time elapsed, BitWriter& out);

// Wants the encoder's `base` and `elapsed`, and no packs. `now` is not `base`, and its memory is
// used again.
Status DecodeRecipe(BitReader& in, const RecipeState* base, Time elapsed, RecipeState& now);

}  // namespace posed::wire
