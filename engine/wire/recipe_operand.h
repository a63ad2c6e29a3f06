// Masks, frozen poses and gaps, written in full.

#pragma once

#include "engine/wire/bits.h"
#include "engine/wire/recipe_state.h"

namespace posed::wire {

void WriteOperand(const RecipeState::Operand& operand, const PoseLayout& layout, BitWriter& out);
Result<RecipeState::Operand> ReadOperand(BitReader& in, const PoseLayout& layout);

}  // namespace posed::wire
