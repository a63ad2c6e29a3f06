#pragma once

#include <span>
#include <string>

#include "client/cli/course/course.h"

namespace posed::cli {

// An SVG picture: the wanted and the travelled path from above, and speed and facing over time.
std::string PlotCourse(std::span<const Leg> legs, std::span<const CourseReading> readings,
                       double step);

}  // namespace posed::cli
