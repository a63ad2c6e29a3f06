#pragma once

#include <span>
#include <vector>

#include "engine/asset/mesh.h"
#include "engine/asset/skeleton.h"
#include "engine/format/gltf_animation.h"

namespace posed::gltf {

// The skins' joints, the animated nodes and all their ancestors, depth first; or every node, if
// that leaves none. The name is the first skin's, and may be empty.
Result<SkeletonDefinition> ReadSkeleton(const Document& document,
                                        std::span<const AnimationPlan> animations, Buffers& buffers,
                                        NumberBudget& budget, Warnings& warnings);

// For each node, the nearest joint at or above it, and where it rests from there in the file's own
// unit and axes. `skeleton` came from this document.
Result<std::vector<Attachment>> AttachNodes(const Document& document, const Skeleton& skeleton,
                                            Warnings& warnings);

}  // namespace posed::gltf
