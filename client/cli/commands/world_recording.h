#pragma once

#include "client/cli/command_line.h"

namespace posed::cli {

void AddWorldRecordingCommands(Command world);  // snapshot, recording, restore, replay, control

}  // namespace posed::cli
