// Lists of times in seconds, between which tracks are smooth.

#pragma once

#include <span>
#include <vector>

#include "engine/asset/track.h"

namespace posed {

// Sorts `times`, and keeps one of any that differ only by the rounding of floats.
void MergeTimes(std::vector<double>& times);

// 0, `duration`, and every key between them.
std::vector<double> KeyTimes(std::span<const Track* const> tracks, double duration);

// `knots`, with each gap cut into even pieces at about `per_second`, within reason for a long gap.
std::vector<double> Subdivide(const std::vector<double>& knots, double per_second);

// `knots`, and three times between each two: interpolation strays most near the middle or, for
// rotations, near the quarters.
std::vector<double> ProbeTimes(const std::vector<double>& knots);

}  // namespace posed
