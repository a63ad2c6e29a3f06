#pragma once

#include <string_view>

namespace posed::test {

// Two joints, and a clip of one second. The base slides from the origin to x = 2 while it turns by
// 90 degrees about Z. The tip is 1 above it.
inline constexpr std::string_view kLeverBvh = R"(HIERARCHY
ROOT base
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT tip
  {
    OFFSET 0 1 0
    CHANNELS 3 Zrotation Xrotation Yrotation
  }
}
MOTION
Frames: 3
Frame Time: 0.5
0 0 0 0 0 0 0 0 0
1 0 0 45 0 0 0 0 0
2 0 0 90 0 0 0 0 0
)";

}  // namespace posed::test
