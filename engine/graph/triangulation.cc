#include "engine/graph/triangulation.h"

#include <algorithm>
#include <numeric>

namespace posed {
namespace {

constexpr int kNone = GridTriangle::kNone;

// Whether `p` lies strictly within the circle around an anticlockwise triangle.
bool InCircle(GridPoint a, GridPoint b, GridPoint c, GridPoint p) {
  const auto lift = [p](GridPoint q) -> __int128_t {
    return int64_t{q.x - p.x} * (q.x - p.x) + int64_t{q.y - p.y} * (q.y - p.y);
  };
  return lift(a) * TwiceArea(p, b, c) + lift(b) * TwiceArea(p, c, a) +
             lift(c) * TwiceArea(p, a, b) >
         0;
}

// A number for each directed edge.
class EdgeTable {
 public:
  explicit EdgeTable(size_t points) : points_(points), cells_(points * points, kNone) {}

  int& operator()(int from, int to) { return cells_[from * points_ + to]; }

 private:
  size_t points_;
  std::vector<int> cells_;
};

class Triangulator {
 public:
  explicit Triangulator(std::span<const GridPoint> points)
      : points_(points), count_(static_cast<int>(points.size())), apex_(points.size()) {}

  // Takes the points from left to right, and joins each to the edges of the hull that it can see.
  void Sweep() {
    std::vector<int> order(count_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int i) { return points_[i]; });
    std::vector<int> lower;
    std::vector<int> upper;
    for (const int p : order) {
      while (lower.size() > 1 && AddIfAnticlockwise(lower.back(), lower.end()[-2], p)) {
        lower.pop_back();
      }
      while (upper.size() > 1 && AddIfAnticlockwise(upper.end()[-2], upper.back(), p)) {
        upper.pop_back();
      }
      lower.push_back(p);
      upper.push_back(p);
    }
  }

  // Flips the edges that are not Delaunay, and returns whether there were any. Points on one circle
  // keep the edges that they have.
  bool Flip() {
    bool flipped = false;
    for (int a = 0; a < count_; ++a) {
      for (int b = 0; b < a; ++b) {
        const int c = apex_(a, b);
        const int d = apex_(b, a);
        if (c == kNone || d == kNone) continue;
        if (!InCircle(points_[a], points_[b], points_[c], points_[d])) continue;
        apex_(a, b) = apex_(b, a) = kNone;
        Add(a, d, c);
        Add(d, b, c);
        flipped = true;
      }
    }
    return flipped;
  }

  std::vector<GridTriangle> List() {
    std::vector<GridTriangle> triangles;
    EdgeTable owner(count_);
    for (int a = 0; a < count_; ++a) {
      for (int b = a + 1; b < count_; ++b) {
        const int c = apex_(a, b);
        if (c < a) continue;  // There is none, or it is listed under its lowest corner.
        owner(a, b) = owner(b, c) = owner(c, a) = static_cast<int>(triangles.size());
        triangles.push_back(
            {{static_cast<uint8_t>(a), static_cast<uint8_t>(b), static_cast<uint8_t>(c)}});
      }
    }
    for (auto& [corners, across] : triangles) {
      for (int i = 0; i < 3; ++i) {
        across[i] = static_cast<int16_t>(owner(corners[(i + 2) % 3], corners[(i + 1) % 3]));
      }
    }
    return triangles;
  }

 private:
  void Add(int a, int b, int c) {
    apex_(a, b) = c;
    apex_(b, c) = a;
    apex_(c, a) = b;
  }

  bool AddIfAnticlockwise(int a, int b, int c) {
    if (TwiceArea(points_[a], points_[b], points_[c]) <= 0) return false;
    Add(a, b, c);
    return true;
  }

  std::span<const GridPoint> points_;
  int count_;
  EdgeTable apex_;  // The third corner of the triangle on an edge's left.
};

}  // namespace

std::vector<GridTriangle> Triangulate(std::span<const GridPoint> points) {
  Triangulator triangulator(points);
  triangulator.Sweep();
  while (triangulator.Flip()) {
  }
  return triangulator.List();
}

}  // namespace posed
