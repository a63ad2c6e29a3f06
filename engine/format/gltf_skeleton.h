#pragma once

#include <span>

#include "engine/asset/skeleton.h"
#include "engine/format/gltf_animation.h"

namespace posed::gltf {

// The skins' joints, the animated nodes and all their ancestors, depth first; or every node, if
// that leaves none. The name is the first skin's, and may be empty.
Result<SkeletonDefinition> ReadSkeleton(const Document& document,
                                        std::span<const AnimationPlan> animations, Buffers& buffers,
                                        NumberBudget& budget, Warnings& warnings);

}  // namespace posed::gltf
