// In this folder `Read` makes an engine value of a message, and `Write` fills in a message.

#pragma once

#include <optional>

#include "engine/asset/timeline.h"
#include "engine/world/placement.h"
#include "posed/v1/types.pb.h"

namespace posed::convert {

template <typename T>
std::optional<T> If(bool given, T value) {
  return given ? std::optional<T>(std::move(value)) : std::nullopt;
}

DVec3 Read(const v1::Vec3& in);
Quat Read(const v1::Quat& in);
Transform Read(const v1::Transform& in);
PlacementChange Read(const v1::Placement& in);

// Nothing for LOOP_UNSPECIFIED.
Result<std::optional<Loop>> Read(v1::Loop in);

void Write(DVec3 in, v1::Vec3& out);
void Write(Quat in, v1::Quat& out);
void Write(const Transform& in, v1::Transform& out);
void Write(const Motion& in, v1::Motion& out);
void Write(const Placement& in, v1::Placement& out);
void Write(const Timeline& timeline, Moment moment, Loop loop, v1::ClipPosition& out);

v1::Loop ToProto(Loop loop);

}  // namespace posed::convert
