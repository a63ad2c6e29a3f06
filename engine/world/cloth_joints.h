#pragma once

#include <span>

#include "engine/asset/skeleton.h"
#include "engine/core/math.h"
#include "engine/pose/adjustment.h"

namespace posed {

// Fills in the local translations and rotations that lay a chain of `joints` along `points`, one to
// a joint. Only the steps from point to point count, and `to_model` turns those into model space:
// the first joint stays where the animated pose `model` has it. Each joint turns the least that
// aims it at the next point. From a joint that is scaled flat, the chain takes its rest pose.
void LayAlong(const Skeleton& skeleton, std::span<const Affine> model,
              std::span<const DVec3> points, const DQuat& to_model, std::span<SetLocal> joints);

// Some unit vector at right angles to `vector`, which is not zero.
DVec3 Perpendicular(DVec3 vector);

}  // namespace posed
