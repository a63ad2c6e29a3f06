#pragma once

#include "engine/world/actor.h"
#include "posed/v1/actor.pb.h"

namespace posed::convert {

// The slots, the parameters and inertialization.
void WriteStack(const Actor& actor, v1::ActorState& out);

// The procedural steps and the sockets. It computes the actor's pose if it has sockets or chains.
void WriteProcedures(const Actor& actor, v1::ActorState& out);

}  // namespace posed::convert
