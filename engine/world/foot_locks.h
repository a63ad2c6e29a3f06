#pragma once

#include <vector>

#include "engine/core/placement.h"
#include "engine/core/spring.h"
#include "engine/core/stored.h"
#include "engine/graph/matching.h"
#include "engine/pose/recipe.h"

namespace posed {

// Keeps the planted feet of a matching actor from sliding and twisting. A foot rolls from heel to
// toe, so what is held is whichever of its joints moves least. Its height is left to the animation,
// and the hips sink where a leg would be too short.
class FootLocks {
 public:
  // `body` is the animated pose. Without `matching`, whose pose it is in full, the feet are let go.
  void Advance(Time step, const Matching* matching, const Recipe& body, const Placement& placement);

  // In place of Advance, while it is not active.
  void Forget();

  void Emit(const Skeleton& skeleton, RecipeBook& book) const;

  // Whether it has any effect on the pose.
  bool active() const;

  // `foot` is a position among the set's feet.
  bool holds(size_t foot) const { return foot < feet_.size() && feet_[foot].held; }

  size_t bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  struct Foot {
    // In world space.
    std::vector<DVec3> places{};  // Of its joints on the last tick: animated, and then twisted.
    Quat animated = kNoRotation;  // The chain's end on the last tick.
    glm::dvec4 offset{0};         // To where the foot is shown, and then its twist in radians.
    glm::dvec4 velocity{0};       // Of the offset.
    // For the chain's end, in model space.
    Vec3 target{0};
    Quat rotation = kNoRotation;
    bool held = false;

    bool moved() const { return offset != glm::dvec4(0); }
  };

  void Hold(int index, bool planted, std::span<const Affine> model, const Placement& placement,
            const Spring& release);

  std::shared_ptr<const MotionSet> set_;
  std::vector<Foot> feet_;
  double sink_ = 0;  // Of the hips, in model space.

  POSED_STORED(set_, feet_, sink_);
};

}  // namespace posed
