#include "engine/world/contact.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

double Squared(DVec3 v) { return glm::dot(v, v); }

DVec3 Axis(int index) { return {index == 0 ? 1 : 0, index == 1 ? 1 : 0, index == 2 ? 1 : 0}; }

DVec3 Inward(const shape::Box& box, DVec3 direction) {
  return glm::conjugate(box.rotation) * direction;
}

// Of unit length, and square to `axis` unless that is zero.
DVec3 Across(DVec3 axis) {
  const DVec3 across = glm::cross(axis, Axis(std::abs(axis.x) < std::abs(axis.z) ? 0 : 2));
  return Squared(across) > 1e-60 ? glm::normalize(across) : Axis(1);
}

// In the box's own frame, as are the next two.
double SignedDistance(DVec3 point, DVec3 half) {
  const DVec3 beyond = glm::abs(point) - half;
  const double most = std::max({beyond.x, beyond.y, beyond.z});
  return most <= 0 ? most : glm::length(glm::max(beyond, 0.0));
}

std::array<shape::Capsule, 12> Edges(DVec3 half, double radius) {
  std::array<shape::Capsule, 12> edges;
  for (int i = 0; i < 12; ++i) {
    const int along = i / 4;
    DVec3 corner = half;
    if ((i & 1) != 0) corner[(along + 1) % 3] *= -1;
    if ((i & 2) != 0) corner[(along + 2) % 3] *= -1;
    edges[i] = {corner, corner - Axis(along) * (2 * half[along]), radius};
  }
  return edges;
}

std::optional<double> CastAtSlabs(DVec3 origin, DVec3 direction, DVec3 half) {
  double enter = 0;
  double leave = INFINITY;
  for (int i = 0; i < 3; ++i) {
    if (direction[i] == 0) {
      if (std::abs(origin[i]) > half[i]) return std::nullopt;
      continue;
    }
    const double side = std::copysign(half[i], direction[i]);
    enter = std::max(enter, (-side - origin[i]) / direction[i]);
    leave = std::min(leave, (side - origin[i]) / direction[i]);
  }
  return enter <= leave ? std::optional(enter) : std::nullopt;
}

std::optional<double> Earlier(std::optional<double> a, std::optional<double> b) {
  return a && (!b || *a <= *b) ? a : b;
}

std::optional<double> CastAt(DVec3 origin, DVec3 direction, const shape::Capsule& capsule) {
  if (Squared(origin - NearestOn(capsule, origin)) <= capsule.radius * capsule.radius) return 0.0;
  const std::optional<double> ends =
      Earlier(Cast({origin}, direction, Ball{capsule.from, capsule.radius}),
              Cast({origin}, direction, Ball{capsule.to, capsule.radius}));
  const double length = glm::distance(capsule.from, capsule.to);
  if (length == 0) return ends;

  // Seen along its axis, the side is a circle.
  const DVec3 axis = (capsule.to - capsule.from) / length;
  const DVec3 start = origin - capsule.from;
  const DVec3 heading = direction - axis * glm::dot(direction, axis);
  const double pace = glm::length(heading);
  if (pace < 1e-12) return ends;
  const std::optional<double> flat =
      Cast({start - axis * glm::dot(start, axis)}, heading / pace, Ball{DVec3(0), capsule.radius});
  if (!flat) return ends;
  const double along = glm::dot(start + direction * (*flat / pace), axis);
  return along >= 0 && along <= length ? Earlier(ends, *flat / pace) : ends;
}

// A box grown by a radius is three slabs and twelve capsules.
std::optional<double> CastAt(const Ball& ball, DVec3 direction, const shape::Box& box) {
  const DVec3 origin = Inward(box, ball.center - box.center);
  const DVec3 heading = Inward(box, direction);
  const std::optional<double> rough = CastAtSlabs(origin, heading, box.half + ball.radius);
  if (!rough || ball.radius == 0) return rough;
  std::optional<double> first;
  for (int i = 0; i < 3; ++i) {
    first = Earlier(first, CastAtSlabs(origin, heading, box.half + Axis(i) * ball.radius));
  }
  for (const shape::Capsule& edge : Edges(box.half, ball.radius)) {
    first = Earlier(first, CastAt(origin, heading, edge));
  }
  return first;
}

// The point of `probe`'s segment that is nearest to `solid`'s.
DVec3 NearestTo(const shape::Capsule& probe, const shape::Capsule& solid) {
  const DVec3 one = probe.to - probe.from;
  const DVec3 other = solid.to - solid.from;
  const DVec3 normal = glm::cross(one, other);
  double along = 0;
  if (Squared(normal) > 1e-24 * Squared(one) * Squared(other)) {
    along = glm::dot(glm::cross(solid.from - probe.from, other), normal) / Squared(normal);
  }
  return NearestOn(probe, NearestOn(solid, probe.from + one * std::clamp(along, 0.0, 1.0)));
}

// The signed distance from a box is convex, so a golden-section search finds its least.
DVec3 NearestTo(const shape::Capsule& probe, const shape::Box& box) {
  const double length = glm::distance(probe.from, probe.to);
  if (length == 0) return probe.from;
  const DVec3 direction = (probe.to - probe.from) / length;
  const DVec3 origin = Inward(box, probe.from - box.center);
  const DVec3 heading = Inward(box, direction);
  const auto at = [&](double t) { return SignedDistance(origin + heading * t, box.half); };
  const double middle = -glm::dot(origin, heading);
  double low = std::clamp(middle - glm::length(box.half), 0.0, length);
  double high = std::clamp(middle + glm::length(box.half), 0.0, length);
  constexpr double kGolden = 0.6180339887498949;
  double left = at(high - kGolden * (high - low));
  double right = at(low + kGolden * (high - low));
  for (int round = 0; round < 80 && high - low > 1e-8; ++round) {
    if (left <= right) {
      high = low + kGolden * (high - low);
      right = left;
      left = at(high - kGolden * (high - low));
    } else {
      low = high - kGolden * (high - low);
      left = right;
      right = at(low + kGolden * (high - low));
    }
  }
  return probe.from + direction * ((low + high) / 2);
}

Contact ClosestToCapsule(const shape::Capsule& probe, const Shape& solid) {
  const auto nearest = [&](const auto& each) { return NearestTo(probe, each); };
  Contact contact = Closest(std::visit(nearest, solid), solid);
  contact.distance -= probe.radius;
  return contact;
}

// The same contact, on the other solid.
Contact Reversed(const Contact& contact, const Shape& other) {
  Contact reversed = Closest(contact.point + contact.normal * contact.distance, other);
  reversed.distance = contact.distance;
  return reversed;
}

// The widest gap along any of the fifteen axes that can part two boxes. If they overlap, it is
// minus their depth.
double Separation(const shape::Box& a, const shape::Box& b) {
  const glm::dmat3 one = glm::mat3_cast(a.rotation);
  const glm::dmat3 other = glm::mat3_cast(b.rotation);
  double widest = -HUGE_VAL;
  const auto along = [&](DVec3 axis) {
    if (Squared(axis) < 1e-12) return;
    const double gap = std::abs(glm::dot(b.center - a.center, axis)) -
                       glm::dot(glm::abs(axis * one), a.half) -
                       glm::dot(glm::abs(axis * other), b.half);
    widest = std::max(widest, gap / glm::length(axis));
  };
  for (int i = 0; i < 3; ++i) {
    along(one[i]);
    along(other[i]);
    for (int j = 0; j < 3; ++j) along(glm::cross(one[i], other[j]));
  }
  return widest;
}

// Where two boxes are nearest, one has an edge.
Contact ClosestOfBoxes(const shape::Box& probe, const shape::Box& solid) {
  Contact best{.distance = INFINITY};
  for (const bool reverse : {false, true}) {
    const shape::Box& edged = reverse ? solid : probe;
    for (const shape::Capsule& edge : Edges(edged.half, 0)) {
      const shape::Capsule placed{edged.center + edged.rotation * edge.from,
                                  edged.center + edged.rotation * edge.to};
      const Contact contact = ClosestToCapsule(placed, reverse ? probe : solid);
      if (contact.distance < best.distance) best = reverse ? Reversed(contact, solid) : contact;
    }
  }
  if (const double separation = Separation(probe, solid); separation <= 0) {
    best.distance = separation;
  }
  return best;
}

DQuat Aligned(const DQuat& rotation, const DQuat& with) {
  return glm::dot(rotation, with) < 0 ? -rotation : rotation;
}

}  // namespace

Ball BallAround(const Shape& solid) {
  if (const auto* box = std::get_if<shape::Box>(&solid))
    return {box->center, glm::length(box->half)};
  const auto& [from, to, radius] = std::get<shape::Capsule>(solid);
  return {(from + to) / 2.0, glm::distance(from, to) / 2 + radius};
}

bool HasSubstance(const Shape& solid) {
  const auto [center, radius] = BallAround(solid);
  return radius > 0 && std::isfinite(radius + Squared(center));
}

DVec3 NearestOn(const shape::Capsule& segment, DVec3 point) {
  const DVec3 along = segment.to - segment.from;
  const double reach = glm::dot(point - segment.from, along);
  if (reach <= 0) return segment.from;
  return reach >= Squared(along) ? segment.to : segment.from + along * (reach / Squared(along));
}

Contact Closest(DVec3 point, const Shape& solid) {
  if (const auto* capsule = std::get_if<shape::Capsule>(&solid)) {
    const DVec3 core = NearestOn(*capsule, point);
    const double away = glm::distance(point, core);
    const DVec3 normal = away > 1e-12 ? (point - core) / away : Across(capsule->to - capsule->from);
    return {away - capsule->radius, core + normal * capsule->radius, normal};
  }
  const shape::Box& box = std::get<shape::Box>(solid);
  const DVec3 local = Inward(box, point - box.center);
  const double distance = SignedDistance(local, box.half);
  DVec3 surface = glm::clamp(local, -box.half, box.half);
  DVec3 normal(0);
  if (distance > 1e-9) {
    normal = (local - surface) / distance;
  } else {
    const DVec3 beyond = glm::abs(local) - box.half;
    const int face = beyond.x >= std::max(beyond.y, beyond.z) ? 0 : beyond.y >= beyond.z ? 1 : 2;
    normal[face] = std::copysign(1.0, local[face]);
    surface[face] = normal[face] * box.half[face];
  }
  return {distance, box.center + box.rotation * surface, box.rotation * normal};
}

Contact Closest(const Shape& probe, const Shape& solid) {
  if (const auto* capsule = std::get_if<shape::Capsule>(&probe))
    return ClosestToCapsule(*capsule, solid);
  if (const auto* capsule = std::get_if<shape::Capsule>(&solid)) {
    return Reversed(ClosestToCapsule(*capsule, probe), solid);
  }
  return ClosestOfBoxes(std::get<shape::Box>(probe), std::get<shape::Box>(solid));
}

std::optional<Contact> Touching(const Shape& probe, const Shape& solid) {
  const Ball around = BallAround(solid);
  if (Closest(around.center, probe).distance > around.radius) return std::nullopt;
  const auto* one = std::get_if<shape::Box>(&probe);
  const auto* other = std::get_if<shape::Box>(&solid);
  if (one != nullptr && other != nullptr && Separation(*one, *other) > 0) return std::nullopt;
  const Contact contact = Closest(probe, solid);
  return contact.distance <= 0 ? std::optional(contact) : std::nullopt;
}

std::optional<double> Cast(const Ball& ball, DVec3 direction, const Ball& solid) {
  const double radius = ball.radius + solid.radius;
  const DVec3 towards = solid.center - ball.center;
  if (Squared(towards) <= radius * radius) return 0.0;
  // From the point of nearest approach, which keeps its precision however far off the start is.
  const double nearest = glm::dot(towards, direction);
  const double inside = radius * radius - Squared(towards - direction * nearest);
  if (nearest < 0 || !(inside >= 0)) return std::nullopt;
  return std::max(0.0, nearest - std::sqrt(inside));
}

std::optional<double> Cast(const Ball& ball, DVec3 direction, const Shape& solid) {
  if (const auto* box = std::get_if<shape::Box>(&solid)) return CastAt(ball, direction, *box);
  shape::Capsule grown = std::get<shape::Capsule>(solid);
  grown.radius += ball.radius;
  // Most miss by far.
  const Ball around = BallAround(grown);
  if (!Cast({ball.center}, direction, Ball{around.center, 1.001 * around.radius})) {
    return std::nullopt;
  }
  return CastAt(ball.center, direction, grown);
}

Shape Between(const Shape& from, const Shape& to, double fraction) {
  const auto mix = [&](const auto& a, const auto& b) { return a + (b - a) * fraction; };
  if (const auto* a = std::get_if<shape::Capsule>(&from)) {
    const auto& b = std::get<shape::Capsule>(to);
    return shape::Capsule{mix(a->from, b.from), mix(a->to, b.to), mix(a->radius, b.radius)};
  }
  const shape::Box& a = std::get<shape::Box>(from);
  const shape::Box& b = std::get<shape::Box>(to);
  return shape::Box{mix(a.center, b.center),
                    glm::normalize(mix(a.rotation, Aligned(b.rotation, a.rotation))),
                    mix(a.half, b.half)};
}

double Travel(const Shape& from, const Shape& to, DVec3 drift) {
  if (const auto* a = std::get_if<shape::Capsule>(&from)) {
    const auto& b = std::get<shape::Capsule>(to);
    return std::max(glm::length(b.from - a->from - drift), glm::length(b.to - a->to - drift)) +
           std::abs(b.radius - a->radius);
  }
  const shape::Box& a = std::get<shape::Box>(from);
  const shape::Box& b = std::get<shape::Box>(to);
  // A normalized lerp turns at most 2 * sqrt(2) radians for each unit of its chord.
  const double turn = 2.83 * glm::length(Aligned(b.rotation, a.rotation) - a.rotation);
  return glm::length(b.center - a.center - drift) + glm::distance(a.half, b.half) +
         turn * glm::length(glm::max(a.half, b.half));
}

}  // namespace posed
