// Events, values and motion for people to read. All of it is printable.

#pragma once

#include <string>

#include "posed/v1/event.pb.h"

namespace posed::cli {

// "ping_pong" for LOOP_PING_PONG.
std::string ShortName(const google::protobuf::EnumValueDescriptor& value);

std::string ToText(const v1::Payload& payload);
std::string ToText(const v1::Value& value);
std::string ToText(const v1::Vec3& vector);

// "(0, 0, 1.5), yaw 90", in degrees.
std::string ToText(const v1::Motion& motion);

// "marker 'step' of 'walk' at 0.25 s, weight 0.7", or "state_entered 'jump' of 'main'".
std::string ToText(const v1::Event& event);

// "tick 15  actor 1  " and then `what`.
std::string TickLine(uint64_t tick, uint64_t actor, std::string_view what);
std::string TickLine(const v1::Event& event);

}  // namespace posed::cli
