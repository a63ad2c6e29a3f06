#include "engine/world/placement.h"

#include "engine/graph/arguments.h"

namespace posed {

Result<Placement> Changed(Placement placement, const PlacementChange& change) {
  if (change.position) {
    placement.position =
        POSED_TRY(ToVector("the position", *change.position, Placement::kFarthest));
  }
  if (change.rotation) placement.rotation = POSED_TRY(ToRotation(*change.rotation));
  if (change.scale) {
    POSED_TRY(CheckRange("the scale", *change.scale, Placement::kMinScale, Placement::kMaxScale));
    placement.scale = *change.scale;
  }
  return placement;
}

}  // namespace posed
