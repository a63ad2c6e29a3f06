#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/asset/strain.h"
#include "engine/core/placement.h"
#include "engine/core/shape.h"

namespace posed {

// A solid that rides on a joint, and grows and shrinks with it.
struct Hitbox {
  std::string name;
  int joint = 0;
  Shape shape{};                    // In the joint's space, sizes included.
  std::vector<std::string> tags{};  // Sorted.

  // In the world. `model` is its joint's.
  Shape Place(const Affine& model, const Placement& placement) const;

  // None of it is farther from its joint, in that joint's space.
  double Extent() const;
};

struct HitboxSet {
  static constexpr size_t kMaxHitboxes = 128;
  static constexpr size_t kMaxTags = 16;  // Of each.

  HitboxSet(const Skeleton& skeleton, std::vector<Hitbox> hitboxes, bool were_fitted);

  // In any pose of that strain, all lie within this of the actor, in model space. It may be
  // infinite.
  float Radius(Strain strain) const;

  std::vector<Hitbox> all;
  bool fitted = false;
  StrainGauge gauge;
  float radius_at_rest = 0;
};

// What one unit of a joint's space measures in model space, at rest. 1 if it rests hidden.
double UnitOf(const Skeleton& skeleton, int joint);

}  // namespace posed
