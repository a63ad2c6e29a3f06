#pragma once

#include "engine/world/actor.h"
#include "posed/v1/world_service.pb.h"

namespace posed::convert {

void Write(const ActorView& in, v1::Actor& out);
void Write(const Actor& in, v1::GetActorResponse& out);

}  // namespace posed::convert
