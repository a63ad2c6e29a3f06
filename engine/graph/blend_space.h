#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "engine/asset/animation.h"
#include "engine/graph/blend_map.h"
#include "engine/graph/parameter.h"

namespace posed {

// Clips that are blended by one or two parameters, and share one phase.
//
// The phase runs from 0 to 1, and `knots` cut it into segments. A clip crosses each segment in a
// straight line between two times of its own, so all clips meet their sync markers together.
struct BlendSpace {
  struct Sample {
    std::shared_ptr<const Animation> animation;
    double speed = 1;  // Above zero.
    // For each knot, flicks of looping playback. They never fall, the last is one period after the
    // first, and the first is from 0 to the period.
    std::vector<double> times;
    bool marked = false;  // It has the sync markers.
  };

  std::string name;
  uint32_t id = 0;
  std::array<int, 2> parameters{kNoParameter, kNoParameter};  // Floats. A 1D space has the first.
  Time smoothing{};             // The time constant with which the value follows them.
  std::vector<Sample> samples;  // In the order of the map's points.
  BlendMap map;
  std::vector<double> knots;  // Strictly rising, from 0 to 1. With no sync markers, just those two.
};

}  // namespace posed
