#pragma once

#include <string>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/format/warnings.h"

namespace posed::bvh {

// Samples the clip on its frames. Every track has keys and the path of a node of `skeleton`, and
// only field tracks are the actor's.
Result<std::string> Write(const Skeleton& skeleton, const Clip& clip, format::Warnings& warnings);

}  // namespace posed::bvh
