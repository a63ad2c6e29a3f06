#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/asset/actor_binding.h"
#include "engine/asset/pose_layout.h"

namespace posed {

// What a clip gives one block at one time: unit rotations, or linear values as differences from
// rest. Lanes that it does not drive are zero, so that they add nothing to a weighted sum.
using BlockValues = std::array<Row, kRotationRows>;

// The source tracks behind one block of the pose layout.
struct BlockSource {
  struct Lane {
    const Track* track = nullptr;
    int component = 0;
    float rest = 0;
  };

  bool is_rotation = false;
  // By row, then by lane. A rotation block uses the first eight.
  std::array<Lane, kLinearRows * kRowLanes> lanes{};

  int rows() const { return is_rotation ? kRotationRows : kLinearRows; }

  // A bit for each of `lanes` that has a track.
  uint32_t driven() const;

  BlockValues Sample(double seconds) const;
};

// One for each block of the skeleton's layout. An additive clip's values are differences already.
std::vector<BlockSource> SplitIntoBlocks(const Skeleton& skeleton, const PoseTracks& pose,
                                         bool additive);

}  // namespace posed
