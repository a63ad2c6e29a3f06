#pragma once

#include <span>
#include <string>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/format/warnings.h"

namespace posed::gltf {

enum class Container { kText, kGlb };

// Node i is joint i. Every track has keys and the path of a node of `skeleton`; only field tracks
// are the actor's, and a curves track is as wide as its joint has curves.
Result<std::string> Write(const Skeleton& skeleton, std::span<const Clip> clips,
                          Container container, format::Warnings& warnings);

}  // namespace posed::gltf
