#pragma once

#include "engine/world/actor.h"
#include "posed/v1/world_service.pb.h"

namespace posed::convert {

void Write(const ActorView& in, v1::Actor& out);
void Write(const RootMotion& in, v1::RootMotion& out);

// Adds the fields that changed on or after the tick `since`.
void Write(std::span<const FieldState> in, Tick since,
           google::protobuf::RepeatedPtrField<v1::FieldValue>& out);

void Write(const Actor& in, v1::GetActorResponse& out);

}  // namespace posed::convert
