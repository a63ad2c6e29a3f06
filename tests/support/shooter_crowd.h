#pragma once

#include <random>
#include <vector>

#include "engine/world/world.h"

namespace posed::test {

// Mannequins as a shooter has them, at 64 ticks a second. Each runs a circle round its own place on
// a square grid, in a blend space inside a machine, with an additive aim on its upper body, a
// turned head and IK on one foot. About every two seconds it attacks, jumps or waves.
class ShooterCrowd {
 public:
  static constexpr uint32_t kTickRate = 64;
  static constexpr double kSpacing = 4;  // Metres.

  // Their ids go from 1, row by row.
  explicit ShooterCrowd(int actors);

  const Frame& Step();

  int side() const { return side_; }
  World& world() { return world_; }

 private:
  int actors_;
  int side_ = 1;
  World world_;
  Frame frame_;
  std::mt19937 random_{7};
};

}  // namespace posed::test
