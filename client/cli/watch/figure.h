#pragma once

#include <optional>
#include <vector>

#include "client/cli/watch/canvas.h"
#include "posed/v1/clip.pb.h"

namespace posed::cli {

// Draws poses of one skeleton as stick figures, from a three-quarter view that follows the body.
class Figure {
 public:
  explicit Figure(const v1::Skeleton& skeleton);

  // Widens the view, if need be, to hold a pose in SPACE_MODEL. It never narrows, so that the
  // picture soon keeps still.
  void Include(const v1::Pose& pose);

  // Draws nothing for a pose of another skeleton.
  void Draw(const v1::Pose& pose, Canvas& canvas) const;

 private:
  struct Bone {
    int from = 0;
    int to = 0;  // The same as `from` at the top of a tree.
  };

  // Every joint as the camera sees it, in metres: x to the right of the body, and y up. If there
  // is a neck, the top of the head comes last.
  std::vector<Point> Project(const v1::Pose& pose) const;

  int joint_count_;
  int body_ = 0;  // The joint that the view follows.
  std::vector<Bone> bones_;
  std::optional<Bone> neck_;  // A circle on its end stands for the head and all that it holds.

  double reach_ = 0;  // To either side of the body.
  double bottom_;
  double top_;
};

}  // namespace posed::cli
