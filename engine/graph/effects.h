#pragma once

#include <algorithm>
#include <vector>

#include "engine/core/motion.h"
#include "engine/graph/event.h"

namespace posed {

// What advancing one actor yields beside its pose. One of these serves many actors in turn, so that
// its memory is reused.
struct Effects {
  // A playing clip that writes fields or the actor's own transform.
  struct Writer {
    const Animation* animation;
    Time time;
    float weight;
  };

  Events events;
  std::vector<Writer> writers;

  bool wants_root_motion = false;
  Motion weighted_motion;
  double motion_weight = 0;  // Of the clips that have a root track.

  void Reset(bool root_motion) {
    events.clear();
    writers.clear();
    wants_root_motion = root_motion;
    weighted_motion = {};
    motion_weight = 0;
  }

  void AddMotion(const Motion& delta, double weight) {
    weighted_motion.translation += delta.translation * weight;
    weighted_motion.yaw += delta.yaw * weight;
    motion_weight += weight;
  }

  // By the mixer's rule: weights are scaled down if they pass 1.
  Motion root_motion() const {
    const double total = std::max(motion_weight, 1.0);
    return {weighted_motion.translation / total, weighted_motion.yaw / total};
  }
};

}  // namespace posed
