#pragma once

#include <vector>

#include "engine/asset/timeline.h"
#include "engine/core/motion.h"

namespace posed {

// As with joints, only the clips that drive a part of the root count when it is blended.
struct RootChannels {
  bool translation = false;
  bool yaw = false;
};

// Where a clip's root is, in the clip's model space. It is linear between its keys.
class RootTrack {
 public:
  // At least one key, at increasing times in seconds.
  RootTrack(std::vector<double> times, std::vector<Motion> keys);

  bool moves() const { return keys_.size() > 1; }

  Motion At(Time time) const;

  // The motion from one moment to another, in the root's frame at the first. Across wraps it is the
  // product of each pass's piece, and swapping the moments inverts it.
  Motion Delta(const Timeline& timeline, Moment from, Moment to, Loop loop) const;

 private:
  std::vector<double> times_;
  std::vector<Motion> keys_;
};

}  // namespace posed
