#pragma once

#include "engine/world/command.h"
#include "posed/v1/command.pb.h"

namespace posed::convert {

// An action of stack_command.proto or procedural_command.proto. Any other is an error.
Result<command::Action> ReadStackAction(const v1::Command& in);

}  // namespace posed::convert
