#include "proto/convert/shapes.h"

#include "proto/convert/types.h"

namespace posed::convert {

shape::Capsule Read(const v1::Capsule& in) {
  return {Read(in.start()), Read(in.end()), in.radius()};
}

Result<Shape> Read(const v1::Shape& in) {
  if (in.has_capsule()) return Read(in.capsule());
  if (in.has_sphere()) {
    const DVec3 center = Read(in.sphere().center());
    return shape::Capsule{center, center, in.sphere().radius()};
  }
  if (!in.has_box()) return Invalid("a shape must be a sphere, a capsule or a box");
  const v1::Box& box = in.box();
  return shape::Box{Read(box.center()),
                    DQuat(box.has_rotation() ? Read(box.rotation()) : kNoRotation),
                    Read(box.size()) / 2.0};
}

void Write(const Shape& in, v1::Shape& out) {
  if (const auto* box = std::get_if<shape::Box>(&in)) {
    Write(box->center, *out.mutable_box()->mutable_center());
    Write(Quat(box->rotation), *out.mutable_box()->mutable_rotation());
    Write(box->half * 2.0, *out.mutable_box()->mutable_size());
    return;
  }
  const auto& [from, to, radius] = std::get<shape::Capsule>(in);
  if (from == to) {
    Write(from, *out.mutable_sphere()->mutable_center());
    out.mutable_sphere()->set_radius(radius);
    return;
  }
  Write(from, *out.mutable_capsule()->mutable_start());
  Write(to, *out.mutable_capsule()->mutable_end());
  out.mutable_capsule()->set_radius(radius);
}

void Write(const Hitbox& in, const Shape& shape, v1::Hitbox& out) {
  out.set_name(in.name);
  out.set_joint(in.joint);
  Write(shape, *out.mutable_shape());
  out.mutable_tags()->Add(in.tags.begin(), in.tags.end());
}

}  // namespace posed::convert
