#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/asset/animation.h"

namespace posed {

// Markers and the edges of windows, in one interval.
inline constexpr size_t kMaxListedEdges = 100'000;

// The markers that playing from one time to another would fire, in that order, as indices among the
// clip's events. With no `from` it starts from the beginning, and so meets those that lie there.
Result<std::vector<uint32_t>> ListMarkers(const Animation& animation, std::optional<Time> from,
                                          Time to, Loop loop);

}  // namespace posed
