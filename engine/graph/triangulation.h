// Delaunay triangulation of a few points. They lie on a grid, so that every decision is exact.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace posed {

// Each coordinate is from 0 to kGridSize.
struct GridPoint {
  int32_t x = 0;
  int32_t y = 0;

  auto operator<=>(const GridPoint&) const = default;
};

inline constexpr int kGridBits = 30;
inline constexpr int32_t kGridSize = 1 << kGridBits;

// Twice the area of a triangle: above zero if its corners run anticlockwise.
inline int64_t TwiceArea(GridPoint a, GridPoint b, GridPoint c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

struct GridTriangle {
  static constexpr int kNone = -1;

  std::array<uint8_t, 3> corners{};  // Anticlockwise, from the lowest.
  std::array<int16_t, 3> across{};   // The triangle that faces each corner, or kNone on the hull.
};

// At most 256 points, all different. No triangle is flat, so points on one line have none.
std::vector<GridTriangle> Triangulate(std::span<const GridPoint> points);

}  // namespace posed
