#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <glm/ext/vector_double2.hpp>

namespace posed::cli {

// In dots, from the top left. Dots are about square on most terminals.
using Point = glm::dvec2;

// A picture in braille characters, each of which is a grid of dots. What falls outside is dropped.
class Canvas {
 public:
  static constexpr int kDotsAcross = 2;
  static constexpr int kDotsDown = 4;

  Canvas(int columns, int rows) : columns_(columns), rows_(rows), cells_(columns * rows) {}

  // In dots.
  Point size() const { return {columns_ * kDotsAcross, rows_ * kDotsDown}; }

  void Dot(Point at);
  void Line(Point from, Point to);
  void Circle(Point centre, double radius);

  // UTF-8, as wide as the canvas.
  std::string Row(int row) const;

 private:
  int columns_;
  int rows_;
  std::vector<uint8_t> cells_;  // Offsets from U+2800.
};

}  // namespace posed::cli
