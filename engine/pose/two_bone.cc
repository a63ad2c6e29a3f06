#include "engine/pose/two_bone.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

namespace posed {
namespace {

// The sine of a bend under which the bones' own plane is mostly noise.
constexpr float kStraight = 0.01F;

// Nothing if `vector` is too short beside `scale` to have a direction.
inline std::optional<Vec3> Direction(Vec3 vector, float scale) {
  const float length = glm::length(vector);
  return length > 1e-5F * scale ? std::optional(vector * (1 / length)) : std::nullopt;
}

Vec3 Across(Vec3 vector, Vec3 unit) { return vector - unit * glm::dot(vector, unit); }

// Between unit vectors. If they are opposite, about `axis`, which is square to both.
inline Quat ShortestArc(Vec3 from, Vec3 to, Vec3 axis) {
  const Vec3 sum = from + to;
  if (glm::dot(sum, sum) < 1e-7F) return {0, axis};
  const Vec3 halfway = glm::normalize(sum);
  return {glm::dot(halfway, to), glm::cross(halfway, to)};
}

// A unit axis square to `bone`. The bones' own plane gives way to the hint as they come in line.
Vec3 Hinge(Vec3 bone, Vec3 next, Vec3 hint, std::optional<Vec3> towards) {
  Vec3 hinge = glm::cross(bone, next);
  const float sine = glm::length(hinge);
  if (sine >= kStraight) return hinge * (1 / sine);
  std::optional<Vec3> guess = Direction(Across(hint, bone), glm::length(hint));
  if (!guess && towards) guess = Direction(glm::cross(*towards, bone), glm::length(*towards));
  if (!guess) guess = glm::normalize(glm::cross(std::abs(bone.z) < 0.9F ? kAxisZ : kAxisY, bone));
  hinge += *guess * (kStraight - sine);
  return Direction(Across(hinge, bone), 1).value_or(*guess);
}

}  // namespace

bool TwoBones::straight() const {
  const Vec3 a = mid - upper;
  const Vec3 b = end - mid;
  const Vec3 normal = glm::cross(a, b);
  return glm::dot(normal, normal) <= kStraight * kStraight * glm::dot(a, a) * glm::dot(b, b);
}

TwoBoneTurns SolveTwoBones(const TwoBones& bones, Vec3 target, std::optional<Vec3> pole,
                           float pole_weight) {
  const float first = glm::distance(bones.upper, bones.mid);
  const float second = glm::distance(bones.mid, bones.end);
  const float whole = first + second;
  if (!(std::min(first, second) > 1e-5F * whole)) return {};
  const Vec3 bone = (bones.mid - bones.upper) * (1 / first);
  const Vec3 next = (bones.end - bones.mid) * (1 / second);
  target -= bones.upper;
  if (pole) *pole -= bones.upper;

  // Fold until the end is as far from the upper joint as the target is. In this form the sine stays
  // sharp at both extremes.
  const Vec3 hinge = Hinge(bone, next, bones.hinge, pole);
  const float least = std::abs(first - second);
  const float reach = std::clamp(glm::length(target), least, whole);
  const float slack = (whole - reach) * (whole + reach) / (2 * first * second);
  const float room = (reach - least) * (reach + least) / (2 * first * second);
  const Vec3 folded =
      bone * ((room - slack) / 2) + glm::cross(hinge, bone) * std::sqrt(room * slack);
  TwoBoneTurns turns{.mid = ShortestArc(next, folded, hinge)};

  const Vec3 line =
      Direction(bone * first + folded * second, whole).value_or(glm::cross(hinge, bone));
  const Vec3 aim = Direction(target, whole).value_or(line);
  turns.upper = ShortestArc(line, aim, hinge);

  const std::optional<Vec3> side =
      pole ? Direction(Across(*pole, aim), glm::length(*pole) + whole) : std::nullopt;
  if (side) {
    // Strictly about the line to the target, so that the end stays on it.
    const Quat arc = ShortestArc(glm::cross(aim, turns.upper * hinge), *side, aim);
    const Quat swing = glm::normalize(Quat(arc.w, aim * glm::dot(aim, Vec3(arc.x, arc.y, arc.z))));
    turns.upper = (pole_weight < 1 ? Slerp(kNoRotation, swing, pole_weight) : swing) * turns.upper;
  }
  return turns;
}

}  // namespace posed
