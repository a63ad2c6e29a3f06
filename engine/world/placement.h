#pragma once

#include <optional>

#include "engine/core/placement.h"
#include "engine/core/result.h"

namespace posed {

// What is left out stays as it is.
struct PlacementChange {
  std::optional<DVec3> position{};
  std::optional<Quat> rotation{};
  std::optional<float> scale{};
};

Result<Placement> Changed(Placement placement, const PlacementChange& change);

}  // namespace posed
