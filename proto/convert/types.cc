#include "proto/convert/types.h"

#include <algorithm>
#include <limits>

namespace posed::convert {
namespace {

// What is too large for a float stays too large for whoever checks it next.
Vec3 Narrow(DVec3 wide) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  for (int i = 0; i < 3; ++i) wide[i] = std::clamp(wide[i], -kLargest, kLargest);
  return wide;
}

}  // namespace

DVec3 Read(const v1::Vec3& in) { return {in.x(), in.y(), in.z()}; }

Quat Read(const v1::Quat& in) { return QuatXyzw(in.x(), in.y(), in.z(), in.w()); }

Transform Read(const v1::Transform& in) {
  return {Narrow(Read(in.translation())), in.has_rotation() ? Read(in.rotation()) : kNoRotation,
          in.has_scale() ? Narrow(Read(in.scale())) : Vec3(1)};
}

PlacementChange Read(const v1::Placement& in) {
  return {If(in.has_position(), Read(in.position())), If(in.has_rotation(), Read(in.rotation())),
          If(in.has_scale(), in.scale())};
}

Result<std::optional<Loop>> Read(v1::Loop in) {
  if (in == v1::LOOP_UNSPECIFIED) return std::nullopt;
  for (const Loop loop : {Loop::kOnce, Loop::kRepeat, Loop::kPingPong}) {
    if (ToProto(loop) == in) return loop;
  }
  return Invalid("{} is no way to loop", static_cast<int>(in));
}

v1::Loop ToProto(Loop loop) {
  return loop == Loop::kOnce     ? v1::LOOP_ONCE
         : loop == Loop::kRepeat ? v1::LOOP_REPEAT
                                 : v1::LOOP_PING_PONG;
}

void Write(DVec3 in, v1::Vec3& out) {
  out.set_x(in.x);
  out.set_y(in.y);
  out.set_z(in.z);
}

void Write(Quat in, v1::Quat& out) {
  out.set_x(in.x);
  out.set_y(in.y);
  out.set_z(in.z);
  out.set_w(in.w);
}

void Write(const Transform& in, v1::Transform& out) {
  Write(in.translation, *out.mutable_translation());
  Write(in.rotation, *out.mutable_rotation());
  Write(in.scale, *out.mutable_scale());
}

void Write(const Motion& in, v1::Motion& out) {
  Write(in.translation, *out.mutable_translation());
  out.set_yaw(in.yaw);
}

void Write(const Placement& in, v1::Placement& out) {
  Write(in.position, *out.mutable_position());
  Write(in.rotation, *out.mutable_rotation());
  out.set_scale(in.scale);
}

void Write(const Timeline& timeline, Moment moment, Loop loop, v1::ClipPosition& out) {
  const Time time = timeline.TimeAt(moment, loop);
  const FramePosition at = timeline.FrameAt(time);
  out.set_passes(moment.pass);
  out.set_time(ToSeconds(time));
  out.set_frame(at.frame);
  out.set_fraction(at.fraction);
}

}  // namespace posed::convert
