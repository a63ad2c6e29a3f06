#pragma once

#include <string>

#include "client/cli/output/json.h"
#include "posed/v1/world_service.pb.h"

namespace posed::cli {

Json WorldJson(const v1::World& world);

// "stepped", "clocked" or "replay".
std::string ModeOf(const v1::World& world);

// "paused at tick 5 of 0 to 90, at speed 1", for a world that replays a recording.
std::string ReplayText(const v1::World& world);

// These go to standard output.
void PrintWorld(const v1::World& world);
void PrintWorlds(const v1::ListWorldsResponse& list);

}  // namespace posed::cli
