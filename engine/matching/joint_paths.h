#pragma once

#include <span>
#include <vector>

#include "engine/matching/stretch.h"

namespace posed::matching {

// How some joints move through a stretch, in the root's frame at each of its frames. It is measured
// on the source, so it does not depend on how the clip was baked.
class JointPaths {
 public:
  struct Sample {
    Vec3 position;
    Vec3 velocity;  // Over the ground.
  };

  // No joint is given twice.
  JointPaths(const Skeleton& skeleton, const Stretch& stretch, std::span<const int> joints);

  // `joint` is one of those given.
  std::span<const Sample> of(int joint) const { return paths_[joint]; }

 private:
  std::vector<std::vector<Sample>> paths_;
};

// For each frame of the stretch, whether the foot that has these joints is planted. Contacts and
// gaps that last only a moment are noise, and are voted away.
std::vector<bool> FindContacts(const Stretch& stretch, const JointPaths& paths,
                               std::span<const int> foot, const ContactSettings& settings);

}  // namespace posed::matching
