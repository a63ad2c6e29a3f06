#pragma once

#include "engine/world/command.h"
#include "posed/v1/world_service.pb.h"

namespace posed::convert {

// Fails only past a limit. A command that makes no sense becomes one that fails in its turn.
Result<Batch> Read(const v1::Batch& in);

void Write(const BatchResult& in, v1::ApplyResponse& out);

}  // namespace posed::convert
