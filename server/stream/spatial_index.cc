#include "server/stream/spatial_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace posed {

void SpatialIndex::Reset(const Frame& frame) {
  frame_ = &frame;
  std::erase_if(grids_, [](const auto& grid) { return !grid.second.built; });
  for (auto& [level, grid] : grids_) grid.built = false;
}

void SpatialIndex::Find(DVec3 center, double radius, std::vector<Neighbour>& out) {
  // A cell's side is from a quarter of the radius to all of it, so few sizes serve many radii.
  const int level = std::ilogb(std::max(radius, 1.0)) / 2 * 2;
  Grid& grid = grids_[level];
  if (!grid.built) {
    grid.cells_in_a_metre = std::ldexp(1.0, -level);
    grid.Build(*frame_);
  }
  const Cell low = grid.CellOf(center - radius);
  const Cell high = grid.CellOf(center + radius);
  for (Cell cell = low; cell.x <= high.x; ++cell.x) {
    for (cell.z = low.z; cell.z <= high.z; ++cell.z) {
      const size_t bucket = grid.BucketOf(cell);
      for (uint32_t i = grid.starts[bucket]; i < grid.starts[bucket + 1]; ++i) {
        const Entry& entry = grid.entries[i];
        const double squared = glm::dot(entry.position - center, entry.position - center);
        if (squared <= radius * radius && entry.cell == cell) out.push_back({entry.index, squared});
      }
    }
  }
}

SpatialIndex::Cell SpatialIndex::Grid::CellOf(DVec3 position) const {
  // Root motion can take an actor further than any command could place it.
  const auto along = [this](double metres) {
    return static_cast<int64_t>(
        std::fmin(std::fmax(std::floor(metres * cells_in_a_metre), -1e18), 1e18));
  };
  return {along(position.x), along(position.z)};
}

size_t SpatialIndex::Grid::BucketOf(Cell cell) const {
  const uint64_t mixed = static_cast<uint64_t>(cell.x) * 0x9e37'79b9'7f4a'7c15 +
                         static_cast<uint64_t>(cell.z) * 0xc2b2'ae3d'27d4'eb4f;
  return (mixed >> 32) & (starts.size() - 2);
}

void SpatialIndex::Grid::Build(const Frame& frame) {
  starts.assign(std::bit_ceil(frame.size() + 1) + 1, 0);
  entries.resize(frame.size());
  for (size_t i = 0; i < frame.size(); ++i) {
    ++starts[BucketOf(CellOf(frame.actor(i).placement.position))];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t i = 0; i < frame.size(); ++i) {
    const DVec3 position = frame.actor(i).placement.position;
    const Cell cell = CellOf(position);
    entries[--starts[BucketOf(cell)]] = {position, cell, static_cast<uint32_t>(i)};
  }
  built = true;
}

}  // namespace posed
