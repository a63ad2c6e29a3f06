#pragma once

#include <span>
#include <vector>

#include "engine/graph/garment.h"
#include "engine/graph/hitbox.h"

namespace posed {

// Capsules along the bones of the rest pose, each named for its joint. Where names show a body,
// they are sized and tagged as its parts. The joints of `garments` get none.
std::vector<Hitbox> FitHitboxes(const Skeleton& skeleton, std::span<const Garment> garments);

}  // namespace posed
