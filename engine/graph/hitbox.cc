#include "engine/graph/hitbox.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

// For rounding, in the bound and in the pose.
constexpr float kMargin = 1.002F;

double LongestAxis(const Affine& m) {
  const auto squared = [](DVec3 axis) { return glm::dot(axis, axis); };
  return std::sqrt(std::max({squared(m.x), squared(m.y), squared(m.z)}));
}

}  // namespace

Shape Hitbox::Place(const Affine& model, const Placement& placement) const {
  const auto point = [&](DVec3 local) { return placement.Point(TransformPoint(model, local)); };
  if (const auto* capsule = std::get_if<shape::Capsule>(&shape)) {
    return shape::Capsule{point(capsule->from), point(capsule->to),
                          capsule->radius * LongestAxis(model) * placement.scale};
  }
  const auto& box = std::get<shape::Box>(shape);
  const Transform parts = Decompose(model * ToAffine({.rotation = Quat(box.rotation)}));
  return shape::Box{point(box.center), glm::normalize(DQuat(placement.rotation * parts.rotation)),
                    box.half * glm::abs(DVec3(parts.scale)) * double{placement.scale}};
}

double Hitbox::Extent() const {
  if (const auto* capsule = std::get_if<shape::Capsule>(&shape)) {
    return std::max(glm::length(capsule->from), glm::length(capsule->to)) + capsule->radius;
  }
  const auto& box = std::get<shape::Box>(shape);
  return glm::length(box.center) + glm::length(box.half);
}

HitboxSet::HitboxSet(const Skeleton& skeleton, std::vector<Hitbox> hitboxes, bool were_fitted)
    : all(std::move(hitboxes)), fitted(were_fitted), gauge(skeleton) {
  for (const Hitbox& hitbox : all) {
    const double reach =
        gauge.length(hitbox.joint) + gauge.inner_unit(hitbox.joint) * hitbox.Extent();
    radius_at_rest = std::max(radius_at_rest, static_cast<float>(reach));
  }
}

float HitboxSet::Radius(Strain strain) const {
  // A little over exp(swell), and the same on every machine, which libm is not.
  float swell = strain.swell;
  int squarings = 0;
  for (; swell > 0.0625F && squarings < 12; ++squarings) swell /= 2;
  float growth = swell <= 0.0625F ? 1 / (1 - swell) : INFINITY;
  for (; squarings > 0; --squarings) growth *= growth;
  const float radius = (radius_at_rest + strain.slide) * growth * kMargin;
  return radius >= 0 ? radius : INFINITY;
}

double UnitOf(const Skeleton& skeleton, int joint) {
  const double longest = LongestAxis(skeleton.rest_model()[joint]);
  return longest > 1e-12 ? longest : 1;
}

}  // namespace posed
