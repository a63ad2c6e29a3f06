#pragma once

#include <span>

#include "engine/world/frame.h"
#include "posed/v1/event.pb.h"

namespace posed::convert {

void Write(const WorldEvent& in, v1::Event& out);

// Adds events until they would pass `bytes`, and at least one. Returns how many.
size_t WriteSome(std::span<const WorldEvent> in, size_t bytes,
                 google::protobuf::RepeatedPtrField<v1::Event>& out);

// Adds the windows that are open at these places.
void Write(std::span<const WindowPlace> in,
           google::protobuf::RepeatedPtrField<v1::OpenWindow>& out);

}  // namespace posed::convert
