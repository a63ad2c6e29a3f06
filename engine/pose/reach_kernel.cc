// Two-bone IK. One solve is a long run of dependent square roots, so the lanes of a vector hold the
// same chain of several actors. It solves in the space of the upper joint's parent, where no scale
// above the chain can upset it.

#include <algorithm>
#include <cmath>

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/reach_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/two_bone-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

// Up to kWidth actors, each in a lane. Spare lanes repeat the last.
class Lanes {
 public:
  Lanes(const Skeleton& skeleton, std::span<const Reaching> actors)
      : parents_(skeleton.parents()), layout_(skeleton.layout()), actors_(actors) {
    for (size_t lane = 0; lane < kWidth; ++lane) {
      actor_[lane] = &actors[std::min(lane, actors.size() - 1)];
      scaled_ |= actor_[lane]->pose.scaled;
    }
  }

  template <typename Read>
  HWY_INLINE V Gather(Read read) const {
    Row row;
    for (int lane = 0; lane < kWidth; ++lane) row[lane] = read(*actor_[lane]);
    return Load(row, 0);
  }

  HWY_INLINE Vectors GatherPoints(Vec3 Reach::* point) const {
    return {Gather([point](const Reaching& actor) { return (actor.reach->*point).x; }),
            Gather([point](const Reaching& actor) { return (actor.reach->*point).y; }),
            Gather([point](const Reaching& actor) { return (actor.reach->*point).z; })};
  }

  HWY_INLINE Vectors Translations(int joint) const {
    const int row = layout_.first_row(layout_.translation_block(joint / kRowLanes));
    return {Number(row, joint), Number(row + 1, joint), Number(row + 2, joint)};
  }

  HWY_INLINE Quats Rotations(int joint) const {
    const int row = joint / kRowLanes * kRotationRows;
    return {Number(row, joint), Number(row + 1, joint), Number(row + 2, joint),
            Number(row + 3, joint)};
  }

  HWY_INLINE Matrices Local(int joint) const {
    const Matrices unscaled = Compose(Translations(joint), Rotations(joint));
    if (!scaled_) return unscaled;
    const int row = layout_.first_row(layout_.scale_block(joint / kRowLanes));
    const auto scale = [&](int axis) HWY_ATTR {
      return Gather([&](const Reaching& actor) {
        return actor.pose.scaled ? actor.pose.rows[row + axis][joint % kRowLanes] : 1.0F;
      });
    };
    return Scaled(unscaled, {scale(0), scale(1), scale(2)});
  }

  // The parent of `joint`, in the space of the parent of `ancestor`; or with none, in model space.
  Matrices SpaceOf(int joint, int ancestor = kNoJoint) const {
    const int end = ancestor == kNoJoint ? kNoJoint : parents_[ancestor];
    joint = parents_[joint];
    if (joint == end) return {Axis(kAxisX), Axis(kAxisY), Axis(kAxisZ), Axis(Vec3(0))};
    Matrices space = Local(joint);
    while ((joint = parents_[joint]) != end) space = Local(joint) * space;
    return space;
  }

  // `turn` is in the space of the joint's parent. Where it is not a number, nothing is changed.
  HWY_INLINE void Rotate(int joint, const Quats& turn) const {
    const Quats before = Rotations(joint);
    const Quats after = WithLength(turn * before, Splat(1));
    Row rows[kRotationRows] = {};
    Store(Select(hn::Abs(Dot(after, after) - Splat(1)) < Splat(0.5F), after, before), rows, 0);
    for (size_t lane = 0; lane < actors_.size(); ++lane) {
      Row* out = actors_[lane].pose.rows + joint / kRowLanes * kRotationRows;
      for (int i = 0; i < kRotationRows; ++i) out[i][joint % kRowLanes] = rows[i][lane];
    }
  }

 private:
  HWY_INLINE V Number(int row, int joint) const {
    return Gather([&](const Reaching& actor) { return actor.pose.rows[row][joint % kRowLanes]; });
  }

  std::span<const int> parents_;
  PoseLayout layout_;
  std::span<const Reaching> actors_;
  const Reaching* actor_[kWidth] = {};
  bool scaled_ = false;
};

HWY_INLINE V Handedness(const Matrices& m) { return Dot(m.x, Cross(m.y, m.z)); }

// The inverse of Apply. Not finite if `space` is flat.
HWY_INLINE Vectors PointWithin(const Matrices& space, const Vectors& point) {
  const Vectors v = point - space.origin;
  return Vectors{Dot(v, Cross(space.y, space.z)), Dot(v, Cross(space.z, space.x)),
                 Dot(v, Cross(space.x, space.y))} *
         (Splat(1) / Handedness(space));
}

// The same turn, as a child of `space` has to make it. Exact unless the space is unevenly scaled.
HWY_INLINE Quats TurnWithin(const Matrices& space, const Quats& turn) {
  const Vectors axis = Vectors{turn.x, turn.y, turn.z} * FlipWhere(Handedness(space), Splat(1));
  return {Dot(space.x, axis) / Length(space.x), Dot(space.y, axis) / Length(space.y),
          Dot(space.z, axis) / Length(space.z), turn.w};
}

// How the chain is bent at rest, in the space of its upper joint. Zero if it is straight.
Vec3 HingeAtRest(const Skeleton& skeleton, const Chain& chain) {
  const std::span<const Affine> rest = skeleton.rest_model();
  const Affine back = Inverse(rest[chain.upper]);
  const Vec3 mid = TransformPoint(back, rest[chain.mid].origin);
  const Vec3 hinge = glm::cross(mid, TransformPoint(back, rest[chain.end].origin) - mid);
  return glm::length(hinge) > 1e-3F * glm::dot(mid, mid) ? hinge : Vec3(0);
}

void SolveLanes(const Skeleton& skeleton, std::span<const Reaching> actors) {
  const Lanes lanes(skeleton, actors);
  const Chain chain = actors[0].reach->chain;
  const Matrices space = lanes.SpaceOf(chain.upper);
  const Matrices above_mid = lanes.SpaceOf(chain.mid, chain.upper);
  const Vectors upper = lanes.Translations(chain.upper);
  const Vectors mid = Apply(above_mid, lanes.Translations(chain.mid));
  const Vectors end =
      Apply(above_mid, Apply(lanes.SpaceOf(chain.end, chain.mid), lanes.Translations(chain.end)));

  const V weight = lanes.Gather([](const Reaching& actor) { return actor.reach->weight; });
  const V has_pole =
      lanes.Gather([](const Reaching& actor) { return actor.reach->has_pole ? 1.0F : 0.0F; });
  const Vectors target = PointWithin(space, lanes.GatherPoints(&Reach::target));
  const TwoBones bones{
      .first = mid - upper,
      .second = end - mid,
      .target = target * weight + end * (Splat(1) - weight) - upper,
      .pole = Select(has_pole > Splat(0),
                     PointWithin(space, lanes.GatherPoints(&Reach::pole)) - upper, Axis(Vec3(0))),
      .pole_weight = weight};
  const TwoBoneTurns turns = Solve(bones, [&]() HWY_ATTR {
    const Matrices local = lanes.Local(chain.upper);
    return Rotate(local, Axis(HingeAtRest(skeleton, chain))) *
           FlipWhere(Handedness(local), Splat(1));
  });
  lanes.Rotate(chain.mid, TurnWithin(above_mid, turns.mid));
  lanes.Rotate(chain.upper, turns.upper);
}

}  // namespace

void SolveReaches(const Skeleton& skeleton, std::span<const Reaching> actors) {
  for (size_t first = 0; first < actors.size(); first += kWidth) {
    SolveLanes(skeleton, actors.subspan(first, std::min<size_t>(kWidth, actors.size() - first)));
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(SolveReaches);

void SolveReaches(const Skeleton& skeleton, std::span<const Reaching> actors) {
  HWY_DYNAMIC_DISPATCH(SolveReaches)(skeleton, actors);
}

}  // namespace posed::kernels
#endif
