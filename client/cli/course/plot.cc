#include "client/cli/course/plot.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <glm/common.hpp>
#include <glm/ext/vector_double2.hpp>

#include "engine/core/trig.h"

namespace posed::cli {
namespace {

using Point = glm::dvec2;
using Line = std::vector<Point>;

constexpr std::string_view kWanted = R"(stroke="#888" stroke-dasharray="6 4")";
constexpr std::string_view kTravelled = R"(stroke="#0b63c5")";

// A rectangle of the picture, and the range of values that it shows. Values grow upwards.
struct Panel {
  Point corner;
  Point size;
  Point low;
  Point high;

  Point Place(Point value) const {
    const Point part = (value - low) / (high - low);
    return corner + size * Point(part.x, 1 - part.y);
  }
};

// `text` is the program's own, and needs no escaping.
std::string Label(Point at, std::string_view text, std::string_view style = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, style, text);
}

std::string Draw(const Panel& panel, const Line& line, std::string_view style) {
  std::string points;
  for (const Point value : line) {
    points += fmt::format("{:.1f},{:.1f} ", panel.Place(value).x, panel.Place(value).y);
  }
  return fmt::format("<polyline fill=\"none\" stroke-width=\"1.6\" {} points=\"{}\"/>\n", style,
                     points);
}

// 1, 2 or 5 times a power of ten, for about six lines.
double GridStep(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 4)));
  return power * (range / power > 20 ? 5 : range / power > 8 ? 2 : 1);
}

std::string Frame(const Panel& panel, std::string_view title) {
  std::string svg = Label(panel.corner - Point(0, 10), title, R"(font-weight="bold")");
  for (const int axis : {0, 1}) {
    const double step = GridStep(panel.high[axis] - panel.low[axis]);
    for (auto i = std::llround(std::ceil(panel.low[axis] / step));; ++i) {
      Point from = panel.low;
      Point to = panel.high;
      from[axis] = to[axis] = static_cast<double>(i) * step;
      if (from[axis] > panel.high[axis]) break;
      svg += Draw(panel, {from, to}, R"(stroke="#eee")");
      svg += Label(panel.Place(from) + (axis == 0 ? Point(0, 15) : Point(-6, 4)),
                   fmt::format("{:g}", from[axis]),
                   axis == 0 ? R"(text-anchor="middle")" : R"(text-anchor="end")");
    }
  }
  return svg;
}

// Seen from above with +Z up the page, +X is to the left.
Point FromAbove(DVec3 position) { return {-position.x, position.z}; }

// A wanted leg starts where the actor was as it began, since intent holds no position.
std::string Map(std::span<const Leg> legs, std::span<const CourseReading> readings) {
  Line travelled;
  std::vector<Line> wanted;
  for (const CourseReading& reading : readings) {
    const Point here = travelled.emplace_back(FromAbove(reading.position));
    if (reading.leg < wanted.size()) continue;
    wanted.push_back(
        {here, here + FromAbove(legs[reading.leg].velocity * legs[reading.leg].seconds)});
  }
  Point low(0);
  Point high(0);
  for (const Line& line : wanted) low = glm::min(low, line[1]), high = glm::max(high, line[1]);
  for (const Point point : travelled) low = glm::min(low, point), high = glm::max(high, point);
  const double half = 0.6 * std::max({high.x - low.x, high.y - low.y, 1.0});
  const Panel panel{{50, 40}, {540, 540}, (low + high) / 2.0 - half, (low + high) / 2.0 + half};

  std::string svg = Frame(panel, "Path from above, in metres");
  for (const Line& line : wanted) svg += Draw(panel, line, kWanted);
  svg += Draw(panel, travelled, kTravelled);
  for (size_t leg = 0; leg < wanted.size(); ++leg) {
    if (wanted[leg][0] == wanted[leg][1]) continue;
    svg += Label(
        panel.Place((wanted[leg][0] + wanted[leg][1]) / 2.0) + Point(6, leg % 2 == 0 ? -8 : 16),
        legs[leg].name);
  }
  return svg;
}

std::string Charts(std::span<const Leg> legs, std::span<const CourseReading> readings,
                   double step) {
  Line wanted;
  Line speed;
  Line facing;
  double fastest = 1;
  for (size_t tick = 1; tick < readings.size(); ++tick) {
    const CourseReading& now = readings[tick];
    const double time = static_cast<double>(tick) * step;
    wanted.emplace_back(time, glm::length(legs[now.leg].velocity));
    speed.emplace_back(time, glm::distance(now.position, readings[tick - 1].position) / step);
    facing.emplace_back(time, Degrees(Acos(glm::dot(now.facing, legs[now.leg].facing))));
    fastest = std::max({fastest, wanted.back().y, speed.back().y});
  }
  const double end = static_cast<double>(readings.size()) * step;
  const Panel top{{650, 40}, {520, 235}, {0, 0}, {end, 1.1 * fastest}};
  const Panel bottom{{650, 345}, {520, 235}, {0, 0}, {end, 180}};
  return Frame(top, "Speed in metres a second, over seconds") + Draw(top, wanted, kWanted) +
         Draw(top, speed, kTravelled) + Frame(bottom, "Facing error in degrees, over seconds") +
         Draw(bottom, facing, kTravelled);
}

}  // namespace

std::string PlotCourse(std::span<const Leg> legs, std::span<const CourseReading> readings,
                       double step) {
  return R"(<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="640" )"
         R"(font-family="sans-serif" font-size="12">)"
         "\n"
         R"(<rect width="100%" height="100%" fill="white"/>)"
         "\n" +
         Map(legs, readings) + Charts(legs, readings, step) +
         Label({50, 622}, "Dashed: wanted. Solid: travelled.") + "</svg>\n";
}

}  // namespace posed::cli
