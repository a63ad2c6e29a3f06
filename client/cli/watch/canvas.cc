#include "client/cli/watch/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/core/trig.h"

namespace posed::cli {
namespace {

// Enough steps to leave no gap in a stroke, and few even for one that runs far off the canvas.
int StepsFor(double dots) { return static_cast<int>(std::fmin(std::ceil(dots), 4096)); }

}  // namespace

void Canvas::Dot(Point at) {
  // Braille had six dots at first, so the last row's bits come after the rest.
  constexpr std::array<std::array<uint8_t, kDotsAcross>, kDotsDown> kBits{
      {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
  if (!(at.x >= 0 && at.x < size().x && at.y >= 0 && at.y < size().y)) return;
  const int x = static_cast<int>(at.x);
  const int y = static_cast<int>(at.y);
  cells_[y / kDotsDown * columns_ + x / kDotsAcross] |= kBits[y % kDotsDown][x % kDotsAcross];
}

void Canvas::Line(Point from, Point to) {
  // From the middle of one dot to the middle of another, which keeps the line one dot thick.
  const auto middle = [](Point p) { return Point(std::floor(p.x), std::floor(p.y)) + 0.5; };
  const Point start = middle(from);
  const Point span = middle(to) - start;
  const int steps = StepsFor(std::max({1.0, std::abs(span.x), std::abs(span.y)}));
  for (int step = 0; step <= steps; ++step) Dot(start + span * (1.0 * step / steps));
}

void Canvas::Circle(Point centre, double radius) {
  const int steps = StepsFor(2 * kPi * radius);
  for (int step = 0; step < steps; ++step) {
    const double angle = 2 * kPi * step / steps;
    Dot(centre + radius * Point(Cos(angle), Sin(angle)));
  }
}

std::string Canvas::Row(int row) const {
  std::string text;
  for (int column = 0; column < columns_; ++column) {
    const uint8_t dots = cells_[row * columns_ + column];
    if (dots == 0) {
      text += ' ';
    } else {
      text += {'\xe2', static_cast<char>(0xa0 | dots >> 6), static_cast<char>(0x80 | (dots & 63))};
    }
  }
  return text;
}

}  // namespace posed::cli
