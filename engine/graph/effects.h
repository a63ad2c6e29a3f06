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
  double translation_weight = 0;
  double yaw_weight = 0;

  void Reset(bool root_motion) {
    events.clear();
    writers.clear();
    wants_root_motion = root_motion;
    weighted_motion = {};
    translation_weight = yaw_weight = 0;
  }

  void AddMotion(const Motion& delta, RootChannels driven, double weight) {
    weighted_motion.translation += delta.translation * weight;
    weighted_motion.yaw += delta.yaw * weight;
    translation_weight += driven.translation ? weight : 0;
    yaw_weight += driven.yaw ? weight : 0;
  }

  // By the mixer's rule: weights are scaled down if they pass 1.
  Motion root_motion() const {
    return {weighted_motion.translation / std::max(translation_weight, 1.0),
            weighted_motion.yaw / std::max(yaw_weight, 1.0)};
  }
};

}  // namespace posed
