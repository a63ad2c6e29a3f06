#pragma once

#include "engine/asset/baked_clip.h"
#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

// How far a baked pose may lie from its source, as a fraction of the rig's size. It holds at each
// joint and at points kProbeDistance along the joint's axes, between frames too.
inline constexpr float kBakingBound = 0.00025F;
inline constexpr float kProbeDistance = 0.05F;

// The same for curves, in their own units.
inline constexpr float kCurveBound = 0.0005F;

// Bakes `tracks` over the duration of `clip`, at its rate. They must outlive the result, which is
// the same, bit for bit, on every machine.
BakedClip Bake(const Skeleton& skeleton, const Clip& clip, const PoseTracks& tracks);

}  // namespace posed
