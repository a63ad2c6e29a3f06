// What an actor's motion matching can be told, as the caller gave it and in world space.
// proto/posed/v1/matching.proto describes each field.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph/stack_commands.h"

namespace posed::command {

struct StartMatching {
  std::string motion_set{};
  double fade = kDefaultFade;
};

struct StopMatching {
  double fade = kDefaultFade;
};

struct SetIntent {
  DVec3 velocity{0};
  std::optional<DVec3> facing{};
  std::optional<DVec3> actual_velocity{};
};

struct SetTrajectory {
  struct Point {
    double time = 0;
    DVec3 position{0};
    std::optional<DVec3> facing{};
  };

  std::vector<Point> points;
};

struct SetMatchFilter {
  std::vector<std::string> clips{};
  std::vector<std::string> tags{};
  std::vector<std::string> without_tags{};
  std::string motion_set{};
};

struct SetFootLocking {
  bool enabled = true;
};

}  // namespace posed::command
