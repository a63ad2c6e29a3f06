// Distances and rays between solids.

#pragma once

#include <optional>

#include "engine/core/shape.h"

namespace posed {

// How something lies against a solid.
struct Contact {
  double distance = 0;  // Between their surfaces, or minus the depth if they overlap.
  DVec3 point{0};       // On the solid's surface.
  DVec3 normal{0};      // Of unit length, out of the solid.
};

struct Ball {
  DVec3 center{0};
  double radius = 0;
};

// One that holds all of the solid.
Ball BallAround(const Shape& solid);

// Whether it is finite and has any size. A hitbox on a joint that is scaled to nothing has none.
bool HasSubstance(const Shape& solid);

// The point of the segment that is nearest to `point`.
DVec3 NearestOn(const shape::Capsule& segment, DVec3 point);

Contact Closest(DVec3 point, const Shape& solid);
Contact Closest(const Shape& probe, const Shape& solid);

// The same, but nothing unless they touch, which is quicker to find.
std::optional<Contact> Touching(const Shape& probe, const Shape& solid);

// How far a ball goes along `direction`, of unit length, before it touches the solid. Zero if it
// does at the start.
std::optional<double> Cast(const Ball& ball, DVec3 direction, const Ball& solid);
std::optional<double> Cast(const Ball& ball, DVec3 direction, const Shape& solid);

// These take two states of one solid.
Shape Between(const Shape& from, const Shape& to, double fraction);

// No point of it moves faster than this against a frame that moves by `drift`, as the fraction
// goes from 0 to 1.
double Travel(const Shape& from, const Shape& to, DVec3 drift);

}  // namespace posed
