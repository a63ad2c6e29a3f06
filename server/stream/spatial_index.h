#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/world/frame.h"

namespace posed {

// Finds the actors of one frame that are near a point. It is a hashed grid over the ground, built
// when first asked, and once for each size of cell that the radii call for.
class SpatialIndex {
 public:
  struct Neighbour {
    uint32_t index;  // In the frame.
    double distance_squared;
  };

  // The frame must outlive every Find until the next call.
  void Reset(const Frame& frame);

  // Adds each actor within `radius` once, in no order.
  void Find(DVec3 center, double radius, std::vector<Neighbour>& out);

 private:
  struct Cell {
    int64_t x = 0;
    int64_t z = 0;

    bool operator==(const Cell&) const = default;
  };

  struct Entry {
    DVec3 position;
    Cell cell;
    uint32_t index;
  };

  struct Grid {
    bool built = false;
    double cells_in_a_metre = 1;
    std::vector<Entry> entries;    // By bucket.
    std::vector<uint32_t> starts;  // Of each bucket, and then the end.

    Cell CellOf(DVec3 position) const;
    size_t BucketOf(Cell cell) const;
    void Build(const Frame& frame);
  };

  const Frame* frame_ = nullptr;
  std::map<int, Grid> grids_;  // By the logarithm of their cells' side.
};

}  // namespace posed
