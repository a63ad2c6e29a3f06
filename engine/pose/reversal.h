// A blend takes the shorter way round between two rotations. If they pass through being half a turn
// apart, the shorter way changes sides and the blend jumps. No blend without a memory can avoid
// that, so a fade looks for it beforehand.

#pragma once

#include "engine/pose/recipe.h"

namespace posed {

// `book` holds pairs of recipes: the two sides of a blend, at moments close enough together that no
// joint turns by half a turn between them. Whether any joint's two sides pass, or come within about
// ten degrees of, being half a turn apart.
bool BlendReverses(const RecipeBook& book);

}  // namespace posed
