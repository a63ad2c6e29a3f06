#pragma once

#include <vector>

#include "engine/core/placement.h"
#include "engine/core/stored.h"
#include "engine/graph/matching.h"
#include "engine/pose/recipe.h"

namespace posed {

// Keeps the planted feet of a matching actor from sliding. A foot rolls from heel to toe, so what
// is held is whichever of its joints moves least. Height is left to the animation.
class FootLocks {
 public:
  // `body` is the animated pose. Without `matching`, whose pose it is in full, the feet are let go.
  void Advance(Time step, const Matching* matching, const Recipe& body, const Placement& placement);

  // In place of Advance, while it is not active.
  void Forget();

  void Emit(RecipeBook& book) const;

  // Whether it has any effect on the pose.
  bool active() const;

  // `foot` is a position among the set's feet.
  bool holds(size_t foot) const { return foot < feet_.size() && feet_[foot].held; }

  size_t bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  struct Foot {
    std::vector<DVec3> places{};  // Of its joints on the last tick, as animated. In world space.
    DVec3 offset{0};              // From there to where the foot is shown.
    DVec3 velocity{0};            // Of the offset.
    Vec3 target{0};               // For the chain's end, in model space.
    Quat rotation = kNoRotation;
    bool held = false;
  };

  std::shared_ptr<const MotionSet> set_;
  std::vector<Foot> feet_;

  POSED_STORED(set_, feet_);
};

}  // namespace posed
