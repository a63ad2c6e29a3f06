#pragma once

#include "client/cli/load/statistics.h"
#include "posed/client/watcher.h"

namespace posed::cli {

// Audits a stream of every actor, which must bring each number of a frame's range once and in
// order. It goes by the numbers alone, and not by what the daemon says it dropped.
void TallyEvents(const client::Frame& frame, Traffic& traffic);

}  // namespace posed::cli
