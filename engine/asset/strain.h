// How far a pose can reach, found without evaluating it.
//
// A joint lies no farther from the actor than the sum of the translations above it, each times the
// scales above that. With `length` for that sum at rest, a pose of a given Strain keeps the joint
// within (length + slide) * exp(swell), whatever its rotations.

#pragma once

#include <span>
#include <vector>

#include "engine/asset/baked_clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

class StrainGauge {
 public:
  explicit StrainGauge(const Skeleton& skeleton);

  // `change` is in the skeleton's layout. Only its translations and scales are read, and their
  // signs do not matter.
  Strain Measure(std::span<const Row> change) const;
  Strain Measure(const BakedClip& clip) const;

  // At rest, in model space: the most that one unit of a joint's translation measures; the same
  // for its own space; and the way along the bones to it.
  float outer_unit(int joint) const { return links_[joint].outer_unit; }
  float inner_unit(int joint) const { return links_[joint].outer_unit * links_[joint].scale; }
  float length(int joint) const { return links_[joint].length; }

  float longest() const { return longest_; }

  // The most that a parent's space at rest stretches one direction more than another. It is 1 for
  // even scales, and infinite if one is flat.
  float skew() const { return skew_; }

 private:
  struct Link {
    int parent = kNoJoint;
    float scale = 1;  // The largest of its three.
    float outer_unit = 1;
    float length = 0;
  };

  PoseLayout layout_;
  std::vector<int> order_;
  std::vector<Link> links_;
  float longest_ = 0;
  float skew_ = 1;
};

}  // namespace posed
