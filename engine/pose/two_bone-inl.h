// The geometry of two-bone IK, a chain in each lane. Highway includes this once for each target.

#if defined(POSED_TWO_BONE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSED_TWO_BONE_INL_H
#undef POSED_TWO_BONE_INL_H
#else
#define POSED_TWO_BONE_INL_H
#endif

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

// Points are relative to the upper joint.
struct TwoBones {
  Vectors first, second;  // From the upper joint to the mid, and from there to the end.
  Vectors target;
  Vectors pole;  // Zero for none.
  V pole_weight;
};

// They have any length. Where there is nothing to solve, that is zero or no number.
struct TwoBoneTurns {
  Quats mid;    // About the mid joint.
  Quats upper;  // About the upper joint, after that.
};

// A unit vector, unless `vector` is too short beside `scale` to have a direction.
HWY_INLINE Vectors DirectionOr(const Vectors& vector, V scale, const Vectors& otherwise) {
  const V length = Length(vector);
  return Select(length > Splat(1e-5F) * scale, vector * (Splat(1) / length), otherwise);
}

HWY_INLINE Vectors Across(const Vectors& vector, const Vectors& unit) {
  return vector - unit * Dot(vector, unit);
}

// Between unit vectors. If they are opposite, about `axis`, which is square to both.
HWY_INLINE Quats ShortestArc(const Vectors& from, const Vectors& to, const Vectors& axis) {
  const Vectors sum = from + to;
  const V squared = Dot(sum, sum);
  const Vectors halfway = sum * (Splat(1) / hn::Sqrt(squared));
  const Vectors sine = Cross(halfway, to);
  return Select(squared < Splat(1e-7F), Quats{axis.x, axis.y, axis.z, Splat(0)},
                Quats{sine.x, sine.y, sine.z, Dot(halfway, to)});
}

// A unit axis square to `bone`, about which it turns into `next`. As the two come in line their own
// plane is mostly noise, and gives way to the hint, or else to the pole, or else to bending ahead.
template <typename Hint>
HWY_INLINE Vectors Hinge(const Vectors& bone, const Vectors& next, const Vectors& pole,
                         Hint hint_of) {
  const Vectors normal = Cross(bone, next);
  const V sine = Length(normal);
  const Vectors plain = normal * (Splat(1) / sine);
  const V doubt = Splat(0.01F) - sine;
  if (hn::AllFalse(D(), doubt > Splat(0))) return plain;

  const Vectors hint = hint_of();
  const Vectors ahead =
      Cross(Select(hn::Abs(bone.z) < Splat(0.9F), Axis(kAxisZ), Axis(kAxisY)), bone);
  const Vectors guess =
      DirectionOr(Across(hint, bone), Length(hint),
                  DirectionOr(Cross(pole, bone), Length(pole), ahead * (Splat(1) / Length(ahead))));
  return Select(doubt > Splat(0),
                DirectionOr(Across(normal + guess * doubt, bone), Splat(1), guess), plain);
}

// `hint_of` gives the axis that straight bones fold about, or zero. It is seldom called.
template <typename Hint>
HWY_INLINE TwoBoneTurns Solve(const TwoBones& bones, Hint hint_of) {
  const V first = Length(bones.first);
  const V second = Length(bones.second);
  const V whole = first + second;
  const Vectors bone = bones.first * (Splat(1) / first);
  const Vectors next = bones.second * (Splat(1) / second);
  const Vectors hinge = Hinge(bone, next, bones.pole, hint_of);

  // Fold until the end is as far from the upper joint as the target is. In this form the sine stays
  // sharp at both extremes.
  const V least = hn::Abs(first - second);
  const V distance = Length(bones.target);
  const V reach =
      hn::IfThenElse(distance < least, least, hn::IfThenElse(distance < whole, distance, whole));
  const V scale = Splat(0.5F) / (first * second);
  const V slack = (whole - reach) * (whole + reach) * scale;
  const V room = (reach - least) * (reach + least) * scale;
  const Vectors inwards = Cross(hinge, bone);
  const Vectors folded = bone * ((room - slack) * Splat(0.5F)) + inwards * hn::Sqrt(room * slack);

  const Vectors line = DirectionOr(bone * first + folded * second, whole, inwards);
  const Vectors aim = DirectionOr(bones.target, whole, line);
  const Quats swing = ShortestArc(line, aim, hinge);

  // Roll to the pole's side, strictly about the line to the target so that the end stays on it.
  const Vectors axis{swing.x, swing.y, swing.z};
  const Vectors twice = Cross(axis, hinge) * Splat(2);
  const Vectors side = Cross(aim, hinge + twice * swing.w + Cross(axis, twice));
  const Quats arc = ShortestArc(
      side, DirectionOr(Across(bones.pole, aim), Length(bones.pole) + whole, side), aim);
  const Vectors sine = aim * (Dot(aim, {arc.x, arc.y, arc.z}) * bones.pole_weight);
  const Quats roll{sine.x, sine.y, sine.z, Splat(1) + (arc.w - Splat(1)) * bones.pole_weight};

  const auto sound = hn::And(whole - least > Splat(2e-5F) * whole, distance < Splat(1e30F));
  const V keep = hn::IfThenElseZero(sound, Splat(1));
  return {ShortestArc(next, folded, hinge) * keep, roll * swing * keep};
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
