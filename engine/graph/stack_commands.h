// What an actor's stack can be told, as the caller gave it. Times are seconds, and an empty layer
// is the base. proto/posed/v1/stack_command.proto describes each field.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "engine/core/math.h"
#include "engine/graph/default_fade.h"

namespace posed::command {

struct LoopClip {
  std::string clip;
  std::string layer{};
  double fade = kDefaultFade;
  double speed = 1;
  double start_time = 0;
};

struct SelectBlendSpace {
  std::variant<std::string, uint32_t> space;  // A name or an id.
  std::string layer{};
};

struct RunMachine {
  std::string machine;
  std::string entry{};
  std::string layer{};
  double fade = kDefaultFade;
};

struct PlayState {
  std::string state;
  std::string machine{};
  double fade = kDefaultFade;
};

struct Enter {
  std::string entry;
  std::string machine{};
  double fade = kDefaultFade;
};

struct PlayOneShot {
  std::string clip;
  std::string layer{};
  std::optional<double> start_time{};
  double speed = 1;
  double fade_in = kDefaultFade;
  double fade_out = kDefaultFade;
};

struct DriveOneShot {
  double time = 0;
  DVec3 translation{0};
};

struct BeginDrivenOneShot {
  std::string clip;
  double fade = 0;
  DriveOneShot first{};
};

struct StopOneShot {
  double fade = kDefaultFade;
};

struct StopLayer {
  std::string layer;
  double fade = kDefaultFade;
};

struct SetLayerWeight {
  std::string layer;
  float weight = 1;
  double fade = 0;
};

struct Seek {
  double to = 0;
  bool by_phase = false;  // Otherwise by time.
  std::string layer{};
};

struct SetParameter {
  std::string name;
  std::variant<double, bool> value;
};

struct Trigger {
  std::string name;
};

struct SetBlendParameter {
  std::string name;
  double value = 0;
};

struct SetInertialization {
  std::optional<bool> enabled{};
  std::optional<double> settle_time{};
};

struct Inertialize {
  std::optional<double> settle_time{};
};

}  // namespace posed::command
