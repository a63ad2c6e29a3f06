#pragma once

#include <span>

#include "engine/wire/actor_state.h"
#include "engine/wire/schema.h"

namespace posed::wire {

struct PlacedPose {
  Placement root;
  std::span<const Transform> local;  // Every joint of the skeleton.
};

// What a schema bounds: the largest distance in world space between the two poses, in metres, over
// the joints that it sends, the points kAxisLength either way along their axes, and the probes on
// them. It works in doubles and shares nothing with the quantizer's own check. Infinite for NaN.
double PoseError(const Schema& schema, std::span<const Probe> probes, const PlacedPose& want,
                 const PlacedPose& got);

}  // namespace posed::wire
