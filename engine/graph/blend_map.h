#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <glm/ext/vector_double2.hpp>
#include <glm/ext/vector_float2.hpp>

#include "engine/core/result.h"
#include "engine/graph/triangulation.h"

namespace posed {

using Vec2 = glm::vec2;

// The samples that count at one value. The weights are above zero and sum to 1.
struct BlendShares {
  static constexpr int kMax = 3;

  Vec2 value{0};  // Clamped to the samples' hull.
  std::array<float, kMax> weights{};
  std::array<uint8_t, kMax> samples{};  // Rising.
  uint8_t count = 0;
};

// From a value to the weights of the samples around it. The weights are continuous in the value.
class BlendMap {
 public:
  static constexpr size_t kMaxSamples = 64;

  // Points on one line, as those of a 1D space are, blend along it. Others are triangulated. Two
  // points in one place are an error.
  static Result<BlendMap> Create(std::span<const Vec2> points);

  // The first two points that are as good as in one place.
  static std::optional<std::pair<size_t, size_t>> FindTwins(std::span<const Vec2> points);

  // `value` is finite.
  BlendShares At(Vec2 value) const;

  std::span<const Vec2> points() const { return points_; }

 private:
  static constexpr int kCells = 8;  // Along each side of the grid.

  class Line;

  struct Face {
    GridTriangle triangle;
    double inverse_area = 0;  // Of TwiceArea.
    bool sliver = false;      // Too thin to blend in. The outline stands in for it.
  };

  // Between two samples, in grid units.
  struct Segment {
    glm::dvec2 start{0};
    glm::dvec2 step{0};
    double inverse_square = 0;  // Of the step's length.
    uint8_t from = 0;           // The lower.
    uint8_t to = 0;
  };

  // `tolerance` is how far from a line a point may be and count as on it, in grid units.
  bool LayAlongLine(double tolerance);
  void LayTriangles(double tolerance);
  void TraceHull(const Line& edge, int face, uint8_t from, uint8_t to, double tolerance);
  void AddSegment(const Line& line, uint8_t a, uint8_t b);

  glm::dvec2 ToGrid(Vec2 value) const;
  bool ShareInside(GridPoint p, BlendShares& shares) const;
  void ShareOnOutline(glm::dvec2 p, BlendShares& shares) const;

  std::vector<Vec2> points_;
  Vec2 low_{0};  // The box around them.
  Vec2 high_{0};

  // Points and values are rounded to one fine grid, where no value falls between two triangles.
  double scale_ = 1;  // A power of two.
  std::vector<GridPoint> grid_;
  std::vector<Face> faces_;                        // None if the points are on one line.
  std::vector<Segment> outline_;                   // That line, or else the hull.
  std::array<uint8_t, kCells * kCells> starts_{};  // A face near each cell.
};

}  // namespace posed
