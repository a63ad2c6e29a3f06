#pragma once

#include "posed/v1/world_service.pb.h"
#include "server/host/world_host.h"

namespace posed {

Result<WorldSeed> ReadNewWorld(const v1::CreateWorldRequest& in);

void Describe(const WorldHost& host, const std::string& owner, v1::World& out);

// All but the answers to its queries.
void WriteSteps(const Steps& steps, const EventLog& log, bool root_motion, v1::StepResponse& out);

}  // namespace posed
