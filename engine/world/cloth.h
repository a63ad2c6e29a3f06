#pragma once

#include <span>
#include <vector>

#include "engine/asset/skeleton.h"
#include "engine/core/hash.h"
#include "engine/core/stored.h"
#include "engine/core/time.h"
#include "engine/graph/garment.h"
#include "engine/pose/adjustment.h"
#include "engine/world/cloth_mount.h"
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

  Cloth() = default;  // See POSED_STORED.
  explicit Cloth(const Garment& garment);

  // `garment` is always the same, and `wind` is in world space. The first call starts from the
  // animated shape, at rest.
  void Advance(const Garment& garment, const Body& body, Vec3 wind, Time step);

  // What puts its joints where they hang. Empty until the first Advance.
  std::span<const SetLocal> joints() const {
    return {joints_.data(), started_ ? joints_.size() : 0};
  }

  size_t heap_bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  // Everything here is in the mount's space.
  struct Particle {
    DVec3 velocity{0};    // Less the mount's own, but as seen by someone who does not turn with it.
    DVec3 goal{0};        // Where the animation has it at this sub-step,
    DVec3 final_goal{0};  // and at the end of the tick.
    DVec3 shove{0};       // How far capsules moved it in this sub-step, without giving it speed.
    double bone = 0;      // Its distance from its parent.
  };
  struct Obstacle {
    DVec3 from{0};
    DVec3 to{0};
    DVec3 final_from{0};
    DVec3 final_to{0};
    double radius = 0;  // With the cloth's thickness.
  };
  struct SubStep;

  // Reads the animation, and returns the length of the longest chain.
  double SetGoals(const Garment& garment, const Body& body);
  bool IsSound() const;
  void Start();
  void CarryThroughPops(double farthest);
  void Fly(const SubStep& step);
  void KeepSpacing(const SubStep& step, bool closed);
  void KeepLengths(const SubStep& step);
  DVec3 OutsideObstacles(DVec3 parent, DVec3 position, double bone) const;

  size_t rows_ = 0;  // Joints in a chain. The arrays below hold one chain after another.
  bool started_ = false;
  ClothMount mount_;
  std::vector<DVec3> positions_;
  std::vector<Particle> particles_;
  std::vector<Obstacle> obstacles_;
  std::vector<SetLocal> joints_;

  POSED_STORED(rows_, started_, mount_, positions_, particles_, obstacles_, joints_);
};

}  // namespace posed
