// What an actor's procedural steps can be told, as the caller gave it and in world space.
// proto/posed/v1/procedural_command.proto describes each field.

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/event.h"
#include "engine/graph/stack_commands.h"

namespace posed::command {

struct SetJointOffset {
  std::string joint;
  DVec3 offset{0};
};

struct SetJointRotation {
  std::string joint;
  Quat rotation = kNoRotation;
  float weight = 1;
};

struct AddIkChain {
  std::string upper;
  std::string mid;
  std::string end;
};

struct SetIk {
  std::variant<std::string, Handle> chain;
  std::optional<DVec3> target{};
  float weight = 1;
  std::optional<DVec3> pole{};
  std::optional<Quat> rotation{};
  float rotation_weight = 1;
};

struct SetPoseOverride {
  struct Joint {
    std::string joint;
    DVec3 position{0};
    Quat rotation = kNoRotation;
  };

  std::vector<Joint> joints;
  float weight = 1;
  double fade = kDefaultFade;
};

struct ClearPoseOverride {
  double fade = kDefaultFade;
};

struct SetGarment {
  std::string garment{};  // Empty for all.
  std::optional<bool> active{};
  std::optional<DVec3> wind{};
};

}  // namespace posed::command
