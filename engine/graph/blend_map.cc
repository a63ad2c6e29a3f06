#include "engine/graph/blend_map.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace posed {
namespace {

using DVec2 = glm::dvec2;

// Both are fractions of the points' extent. Decimals that are on one line are not quite so as
// floats, and must still blend as if they were.
constexpr double kTwinDistance = 1e-6;
constexpr double kOnLine = 1e-5;

constexpr double kLeastWeight = 1e-7;

DVec2 Widen(GridPoint point) { return {point.x, point.y}; }
double Square(DVec2 v) { return glm::dot(v, v); }

std::pair<Vec2, Vec2> Bounds(std::span<const Vec2> points) {
  std::pair<Vec2, Vec2> box(points.front(), points.front());
  for (const Vec2 point : points) box = {glm::min(box.first, point), glm::max(box.second, point)};
  return box;
}

double Extent(std::span<const Vec2> points) {
  const auto [low, high] = Bounds(points);
  const DVec2 size = DVec2(high) - DVec2(low);
  return std::max(size.x, size.y);
}

// Samples must be given in rising order.
void AddShare(BlendShares& shares, uint8_t sample, double weight) {
  if (weight < kLeastWeight) return;
  shares.samples[shares.count] = sample;
  shares.weights[shares.count++] = static_cast<float>(weight);
}

}  // namespace

// Through two different points.
class BlendMap::Line {
 public:
  Line(GridPoint from, GridPoint to)
      : from_(from), to_(to), step_(Widen(to) - Widen(from)), length_(glm::length(step_)) {}

  double Along(GridPoint p) const { return glm::dot(Widen(p) - Widen(from_), step_) / length_; }
  double Off(GridPoint p) const {
    return std::abs(static_cast<double>(TwiceArea(from_, to_, p))) / length_;
  }
  DVec2 Project(GridPoint p) const { return Widen(from_) + step_ * (Along(p) / length_); }

 private:
  GridPoint from_, to_;
  DVec2 step_;
  double length_;
};

std::optional<std::pair<size_t, size_t>> BlendMap::FindTwins(std::span<const Vec2> points) {
  if (points.empty()) return std::nullopt;
  const double least = kTwinDistance * Extent(points);
  for (size_t b = 1; b < points.size(); ++b) {
    for (size_t a = 0; a < b; ++a) {
      if (Square(DVec2(points[a]) - DVec2(points[b])) <= least * least) return std::pair(a, b);
    }
  }
  return std::nullopt;
}

Result<BlendMap> BlendMap::Create(std::span<const Vec2> points) {
  if (points.empty()) return Invalid("a blend space needs at least one sample");
  POSED_TRY(CheckCount(points.size(), "samples", kMaxSamples));
  if (!std::ranges::all_of(points,
                           [](Vec2 p) { return std::isfinite(p.x) && std::isfinite(p.y); })) {
    return Invalid("a sample's place is not finite");
  }
  if (const auto twins = FindTwins(points)) {
    return Invalid("samples {} and {} are in the same place", twins->first, twins->second);
  }

  BlendMap map;
  map.points_.assign(points.begin(), points.end());
  std::tie(map.low_, map.high_) = Bounds(points);
  const double extent = Extent(points);
  int exponent = 0;
  std::frexp(extent, &exponent);
  map.scale_ = std::ldexp(1.0, kGridBits - exponent);
  for (const Vec2 point : points) {
    const DVec2 p = map.ToGrid(point);
    map.grid_.push_back({static_cast<int32_t>(p.x), static_cast<int32_t>(p.y)});
  }
  const double tolerance = kOnLine * extent * map.scale_;
  if (!map.LayAlongLine(tolerance)) map.LayTriangles(tolerance);
  return map;
}

bool BlendMap::LayAlongLine(double tolerance) {
  if (grid_.size() == 1) {
    outline_.push_back({});
    return true;
  }
  const auto farthest = [&](GridPoint from) {
    return std::ranges::max(grid_, {}, [&](GridPoint p) { return Square(Widen(p) - Widen(from)); });
  };
  const GridPoint end = farthest(grid_.front());
  const Line line(end, farthest(end));
  double off = 0;
  for (const GridPoint p : grid_) off = std::max(off, line.Off(p));
  if (off > tolerance) return false;

  std::vector<uint8_t> order(grid_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto along = [&](uint8_t sample) { return line.Along(grid_[sample]); };
  std::ranges::sort(order, {}, along);
  const auto abreast = [&](uint8_t a, uint8_t b) { return along(b) - along(a) <= off; };
  if (std::ranges::adjacent_find(order, abreast) != order.end()) return false;
  for (size_t i = 1; i < order.size(); ++i) AddSegment(line, order[i - 1], order[i]);
  return true;
}

void BlendMap::LayTriangles(double tolerance) {
  for (const GridTriangle& triangle : Triangulate(grid_)) {
    const auto [a, b, c] = triangle.corners;
    faces_.push_back({triangle, 1 / static_cast<double>(TwiceArea(grid_[a], grid_[b], grid_[c]))});
  }
  const int count = static_cast<int>(faces_.size());
  for (int face = 0; face < count; ++face) {
    const auto [corners, across] = faces_[face].triangle;
    for (int i = 0; i < 3; ++i) {
      if (across[i] != GridTriangle::kNone) continue;
      const uint8_t from = corners[(i + 1) % 3];
      const uint8_t to = corners[(i + 2) % 3];
      TraceHull(Line(grid_[from], grid_[to]), face, from, to, tolerance);
    }
  }
  for (int cell = 0; cell < kCells * kCells; ++cell) {
    const int row = cell / kCells;
    const DVec2 centre = (DVec2(cell % kCells, row) + 0.5) * (1.0 * kGridSize / kCells);
    const auto nearest = std::ranges::min_element(faces_, {}, [&](const Face& face) {
      const auto [a, b, c] = face.triangle.corners;
      return Square((Widen(grid_[a]) + Widen(grid_[b]) + Widen(grid_[c])) / 3.0 - centre);
    });
    starts_[cell] = static_cast<uint8_t>(nearest - faces_.begin());
  }
}

// A sample that lies a hair inside an edge of the hull would count for nothing beyond it, and for
// everything a hair away. So the outline goes through it, and takes the place of the sliver.
void BlendMap::TraceHull(const Line& edge, int face, uint8_t from, uint8_t to, double tolerance) {
  if (face != GridTriangle::kNone) {
    const auto [corners, across] = faces_[face].triangle;
    const auto first = std::ranges::find(corners, from) - corners.begin();
    const uint8_t apex = corners[(first + 2) % 3];
    const double along = edge.Along(grid_[apex]);
    if (edge.Off(grid_[apex]) <= tolerance && along > edge.Along(grid_[from]) + 1 &&
        along < edge.Along(grid_[to]) - 1) {
      faces_[face].sliver = true;
      TraceHull(edge, across[(first + 1) % 3], from, apex, tolerance);
      TraceHull(edge, across[first], apex, to, tolerance);
      return;
    }
  }
  AddSegment(edge, from, to);
}

void BlendMap::AddSegment(const Line& line, uint8_t a, uint8_t b) {
  const auto [from, to] = std::minmax(a, b);
  const DVec2 start = line.Project(grid_[from]);
  const DVec2 step = line.Project(grid_[to]) - start;
  outline_.push_back({start, step, 1 / Square(step), from, to});
}

DVec2 BlendMap::ToGrid(Vec2 value) const {
  // Adding this leaves a double no bits for a fraction.
  constexpr double kRounder = 0x1.8p52;
  return (DVec2(value) - DVec2(low_)) * scale_ + kRounder - kRounder;
}

BlendShares BlendMap::At(Vec2 value) const {
  const DVec2 p = ToGrid(value);
  const Vec2 boxed = glm::clamp(value, low_, high_);
  BlendShares shares{.value = boxed};
  if (faces_.empty() || boxed != value ||
      !ShareInside({static_cast<int32_t>(p.x), static_cast<int32_t>(p.y)}, shares)) {
    ShareOnOutline(p, shares);
  }
  if (shares.count == 1) shares.weights[0] = 1;
  return shares;
}

// Walks towards `p`, which in a Delaunay triangulation never goes round in a circle.
bool BlendMap::ShareInside(GridPoint p, BlendShares& shares) const {
  const auto cell = [](int32_t x) { return std::min(x / (kGridSize / kCells), kCells - 1); };
  for (int index = starts_[cell(p.y) * kCells + cell(p.x)]; index != GridTriangle::kNone;) {
    const Face& face = faces_[index];
    const auto [a, b, c] = face.triangle.corners;
    const std::array areas = {TwiceArea(p, grid_[b], grid_[c]), TwiceArea(p, grid_[c], grid_[a]),
                              TwiceArea(p, grid_[a], grid_[b])};
    if (const auto least = std::ranges::min_element(areas); *least < 0) {
      index = face.triangle.across[least - areas.begin()];
      continue;
    }
    // At a corner two areas are zero, and even a sliver is exact.
    if (face.sliver && std::ranges::count(areas, 0) < 2) break;
    for (const int i : {0, b < c ? 1 : 2, b < c ? 2 : 1}) {
      AddShare(shares, face.triangle.corners[i], static_cast<double>(areas[i]) * face.inverse_area);
    }
    return true;
  }
  return false;
}

void BlendMap::ShareOnOutline(DVec2 p, BlendShares& shares) const {
  const Segment* nearest = &outline_.front();
  double fraction = 0;
  double least = std::numeric_limits<double>::infinity();
  for (const Segment& segment : outline_) {
    const double t =
        std::clamp(glm::dot(p - segment.start, segment.step) * segment.inverse_square, 0.0, 1.0);
    const DVec2 q = segment.start + segment.step * t;
    // The distance squared, less p squared, which from far away would drown the rest.
    if (const double rank = glm::dot(q, q - 2.0 * p); rank < least) {
      least = rank;
      nearest = &segment;
      fraction = t;
    }
  }
  AddShare(shares, nearest->from, 1 - fraction);
  AddShare(shares, nearest->to, fraction);
  // A value that is on the outline stays as it was given.
  if (Square(nearest->start + nearest->step * fraction - p) > 1) {
    shares.value = glm::mix(DVec2(points_[nearest->from]), DVec2(points_[nearest->to]), fraction);
  }
}

}  // namespace posed
