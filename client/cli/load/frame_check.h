#pragma once

#include <cstdint>

#include "engine/core/result.h"
#include "posed/client/watcher.h"
#include "posed/v1/clip.pb.h"

namespace posed::cli {

// Whether a frame in SPACE_LOCAL holds the actors from 1 to `actors`, each with a sound pose of
// `skeleton`. The watcher has already checked the order of parts and ticks.
Status CheckFrame(const client::WatchFrame& frame, uint32_t actors, const v1::Skeleton& skeleton);

}  // namespace posed::cli
