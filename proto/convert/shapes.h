#pragma once

#include "engine/core/result.h"
#include "engine/graph/hitbox.h"
#include "posed/v1/shape.pb.h"

namespace posed::convert {

shape::Capsule Read(const v1::Capsule& in);
Result<Shape> Read(const v1::Shape& in);

// A capsule whose ends are the same is written as a sphere.
void Write(const Shape& in, v1::Shape& out);

// `shape` is the hitbox's own, or that placed in a world.
void Write(const Hitbox& in, const Shape& shape, v1::Hitbox& out);

}  // namespace posed::convert
