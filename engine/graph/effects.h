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

  // Whether Add would do anything with it.
  bool Concern(const Animation& animation) const {
    return (wants_root_motion && animation.root_track() != nullptr) || animation.writes_state();
  }

  void Move(const Motion& delta, double weight) {
    weighted_motion.translation += delta.translation * weight;
    weighted_motion.yaw += delta.yaw * weight;
  }

  // One clip's step.
  void Add(const Animation& animation, Moment from, Moment to, Loop loop, float weight) {
    const Timeline& timeline = animation.timeline();
    if (wants_root_motion && animation.root_track() != nullptr) {
      Move(animation.root_track()->Delta(timeline, from, to, loop), weight);
      translation_weight += animation.root_channels().translation ? weight : 0;
      yaw_weight += animation.root_channels().yaw ? weight : 0;
    }
    if (animation.writes_state())
      writers.push_back({&animation, timeline.TimeAt(to, loop), weight});
  }

  // Scales down the motion so far where its weights pass `limit`, which is above zero.
  void LimitMotion(double limit) {
    weighted_motion.translation /= std::max(translation_weight / limit, 1.0);
    weighted_motion.yaw /= std::max(yaw_weight / limit, 1.0);
    translation_weight = std::min(translation_weight, limit);
    yaw_weight = std::min(yaw_weight, limit);
  }
};

}  // namespace posed
