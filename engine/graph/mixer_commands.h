// What a mixer can be told, as the caller gave it. Times are seconds. proto/posed/v1/command.proto
// describes each field.

#pragma once

#include <optional>
#include <string>

#include "engine/graph/event.h"

namespace posed::command {

struct Play {
  std::string clip;
  std::optional<Loop> loop{};
  float weight = 1;
  double speed = 1;
  std::optional<double> start_time{};
  double fade = 0;
};

struct SwitchTo {
  std::string clip;
  double fade = 0;
  std::optional<Loop> loop{};
  std::optional<double> speed{};
  std::optional<double> start_time{};
};

struct CrossFade {
  Handle from{};
  Handle to{};
  double fade = 0;
};

struct SetPlayback {
  Handle handle{};
  std::optional<float> weight{};
  std::optional<double> speed{};
  std::optional<double> time{};
  double fade = 0;
};

struct Stop {
  Handle handle{};
  double fade = 0;
};

struct ResetMixer {};

struct SetMixer {
  std::optional<double> speed{};
  std::optional<Loop> default_loop{};
  std::optional<bool> synchronized{};
};

}  // namespace posed::command
