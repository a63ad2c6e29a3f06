// From the lines of a motion set's clips to stretches of animations, mirror images included.

#pragma once

#include <vector>

#include "engine/graph/compile_context.h"
#include "engine/graph/motion_set.h"

namespace posed::compile {

// One clip that one line takes.
struct Take {
  const written::Takes* line;
  matching::MotionClip clip;  // With no tags yet.
};

Result<std::vector<Take>> FindTakes(const Context& context, const written::MotionSet& source);

// Tags them and adds their images, which is slow. Fills in the set's tags and mirror bytes.
// `progress` is given the part that is done.
Result<std::vector<matching::MotionClip>> ExpandTakes(const Context& context,
                                                      const written::MotionSet& source,
                                                      std::span<const Take> takes, MotionSet& set,
                                                      const std::function<void(double)>& progress);

}  // namespace posed::compile
