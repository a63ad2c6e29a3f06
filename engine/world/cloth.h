#pragma once

#include <span>
#include <vector>

#include "engine/asset/skeleton.h"
#include "engine/core/hash.h"
#include "engine/core/time.h"
#include "engine/graph/garment.h"
#include "engine/pose/adjustment.h"
#include "engine/world/placement.h"

namespace posed {

// One actor's garment in motion. It is a plain value, and only its constructor allocates.
class Cloth {
 public:
  // The actor on one tick, with every step but the garments.
  struct Body {
    const Skeleton& skeleton;
    std::span<const Capsule> capsules;  // All of the character's.
    std::span<const Affine> model;
    const Placement& placement;
  };

  explicit Cloth(const Garment& garment);

  // `garment` is always the same, and `wind` is in world space. The first call starts from the
  // animated shape, at rest.
  void Advance(const Garment& garment, const Body& body, Vec3 wind, Time step);

  // What puts its joints where they hang. Empty until the first Advance.
  std::span<const SetLocal> joints() const { return joints_; }

  size_t heap_bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  std::vector<SetLocal> joints_;
};

}  // namespace posed
