// Follows the exact pose and the rounded one down the hierarchy, and measures how far apart they
// are in world space. Every target gives the same bits.

#include "engine/wire/quantizer_plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/wire/check_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/wire/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

using wire::Planes;
using wire::QuantizerPlan;
using wire::WaveState;

constexpr auto kAxisLength = static_cast<float>(wire::kAxisLength);

struct Axes {
  Vectors x, y, z;
};

HWY_INLINE V FromParents(const Row& row, const int32_t* lanes) {
  if constexpr (kWidth == kRowLanes) {
    return hn::TableLookupLanes(Load(row, 0), hn::SetTableIndices(D(), lanes));
  } else {
    return hn::GatherIndex(D(), row.data(), hn::Load(Ints(), lanes));
  }
}

HWY_INLINE Vectors VectorsFromParents(const Row* rows, const int32_t* lanes) {
  return {FromParents(rows[0], lanes), FromParents(rows[1], lanes), FromParents(rows[2], lanes)};
}

HWY_INLINE Axes AxesFromParents(const Row* rows, const int32_t* lanes) {
  return {VectorsFromParents(rows, lanes), VectorsFromParents(rows + 3, lanes),
          VectorsFromParents(rows + 6, lanes)};
}

HWY_INLINE Vectors Apply(const Axes& m, const Vectors& v) {
  return m.x * v.x + m.y * v.y + m.z * v.z;
}

HWY_INLINE Quats QuatsFromParents(const Row* rows, const int32_t* lanes) {
  const Vectors xyz = VectorsFromParents(rows, lanes);
  return {xyz.x, xyz.y, xyz.z, FromParents(rows[3], lanes)};
}

// No less than its length.
HWY_INLINE V Span(const Vectors& v) { return hn::Abs(v.x) + hn::Abs(v.y) + hn::Abs(v.z); }

// `q` has unit length.
HWY_INLINE Vectors Turned(const Quats& q, const Vectors& v) {
  const Vectors axis{q.x, q.y, q.z};
  const Vectors across = Cross(axis, v + v);
  return (v + across * q.w) + Cross(axis, across);
}

// What a wave adds to its parents' errors.
struct Errors {
  Vectors drift;
  V around;  // The square of how far any of a joint's points has moved about its origin.
};

// One part of a wave, as wide as a vector.
struct WavePart {
  Planes planes;
  size_t slot;
  int lane;
  const int32_t* parent_lanes;
  const WaveState& parent;
  WaveState& state;
};

// `blur` is what rounding may add to an axis of the parent, which matters to one that has been
// squashed far shorter than the others.
HWY_INLINE Errors FollowAxes(const WavePart& part, V blur, V radius) {
  const auto& [planes, slot, lane, lanes, parent, state] = part;
  const Axes exact = AxesFromParents(parent.exact.data(), lanes);
  const Vectors bone = Apply(exact, LoadPlanes(planes, Planes::kTranslation, slot));
  for (int axis = 0; axis < 9; axis += 3) {
    Store(Apply(exact, LoadPlanes(planes, Planes::kAxes + axis, slot)), &state.exact[axis], lane);
  }

  const Axes coded = AxesFromParents(parent.coded.data(), lanes);
  V all_axes = Splat(0);    // The sum of the squares of the axes' errors.
  V worst_axis = Splat(0);  // The largest square of one, as a fraction of that axis.
  for (int axis = 0; axis < 9; axis += 3) {
    const Vectors got = Apply(coded, LoadPlanes(planes, Planes::kCodedAxes + axis, slot));
    Store(got, &state.coded[axis], lane);
    const Vectors want = LoadVectors(&state.exact[axis], lane);
    const V error = Square(got - want);
    all_axes = all_axes + error;
    const V hidden = hn::IfThenElseZero(
        Square(want) > Splat(0), blur * hn::LoadU(D(), planes[Planes::kScale + axis / 3] + slot));
    // No less than the square of the sum of the two.
    const V most = error * Splat(1.02F) + hidden * hidden * Splat(51);
    worst_axis = hn::Max(worst_axis, most / (Square(want) + Splat(1e-36F)));
  }
  const V around =
      hn::Max(worst_axis * Splat(kAxisLength * kAxisLength), all_axes * (radius * radius));
  // Targets differ in what Max makes of NaN, so the sum has the last word.
  return {Apply(coded, LoadPlanes(planes, Planes::kCodedTranslation, slot)) - bone,
          hn::IfThenElse(all_axes < Splat(1e36F), around, Splat(1e36F))};
}

// Here `radius` is in metres.
HWY_INLINE Errors FollowRotations(const WavePart& part, V parent_gain, V radius) {
  const auto& [planes, slot, lane, lanes, parent, state] = part;
  const Quats exact = QuatsFromParents(parent.exact.data(), lanes);
  const Quats coded = QuatsFromParents(parent.coded.data(), lanes);
  const Quats want = exact * LoadQuatPlanes(planes, Planes::kAxes, slot);
  const Quats got = coded * LoadQuatPlanes(planes, Planes::kCodedAxes, slot);
  Store(want, state.exact.data(), lane);
  Store(got, state.coded.data(), lane);
  // A point moves by at most twice its distance times that between the quaternions.
  const Quats apart{got.x - want.x, got.y - want.y, got.z - want.z, got.w - want.w};
  const V lever = hn::Max(radius, Splat(kAxisLength)) * Splat(2);
  return {(Turned(coded, LoadPlanes(planes, Planes::kCodedTranslation, slot)) -
           Turned(exact, LoadPlanes(planes, Planes::kTranslation, slot))) *
              parent_gain,
          Dot(apart, apart) * (lever * lever)};
}

// A bit for each lane of the wave that is past the limit.
template <bool kRigid>
HWY_INLINE unsigned FollowPart(const QuantizerPlan::Wave& wave, float limit, const WavePart& part) {
  const auto& [planes, slot, lane, lanes, parent, state] = part;
  const Vectors scale = LoadPlanes(planes, Planes::kScale, slot);
  const V parent_gain = FromParents(parent.gain, lanes);
  const V gain =
      parent_gain *
      (kRigid ? scale.x : hn::Max(hn::Abs(scale.x), hn::Max(hn::Abs(scale.y), hn::Abs(scale.z))));
  V length =
      hn::Max(Span(LoadPlanes(planes, Planes::kTranslation, slot)), Load(wave.rest_span, lane));
  if (!kRigid) length = hn::Max(length, Span(LoadPlanes(planes, Planes::kCodedTranslation, slot)));
  const V rounding = Splat(kRigid ? wave.rigid_rounding : wave.rounding);
  const V doubt = FromParents(parent.doubt, lanes) + rounding * parent_gain * length;
  Store(gain, state.gain, lane);
  Store(doubt, state.doubt, lane);
  const V radius = Load(wave.probe_radius, lane);
  const V room = Splat(limit) - (doubt + rounding * (gain * radius));

  const Errors errors = kRigid ? FollowRotations(part, parent_gain, gain * radius)
                               : FollowAxes(part, rounding * parent_gain, radius);
  const Vectors drift = VectorsFromParents(parent.drift.data(), lanes) + errors.drift;
  Store(drift, state.drift.data(), lane);

  // |drift| + sqrt(around) <= room, squared twice. NaN fails it.
  const V spare = (room * room - errors.around) - Square(drift);
  const auto within = hn::And(hn::And(room > Splat(0), spare > Splat(0)),
                              Splat(4) * errors.around * Square(drift) <= spare * spare);
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(D(), hn::Not(within), bits.data());
  return (bits[0] & ((1U << kWidth) - 1)) << lane;
}

template <bool kRigid>
wire::Miss Follow(const QuantizerPlan& plan, Planes planes, size_t first, WaveState* states) {
  for (size_t i = first; i < plan.waves.size(); ++i) {
    const QuantizerPlan::Wave& wave = plan.waves[i];
    unsigned missed = 0;
    for (int lane = 0; lane < kRowLanes && lane < wave.count; lane += kWidth) {
      missed |= FollowPart<kRigid>(wave, plan.limit,
                                   {planes, static_cast<size_t>(wave.first) + lane, lane,
                                    &wave.parent_lane[lane], states[wave.parent], states[i + 1]});
    }
    missed &= (1U << wave.count) - 1;
    if (missed != 0) return {i, missed};
  }
  return {};
}

}  // namespace

wire::Miss FollowWaves(const QuantizerPlan& plan, Planes planes, size_t first, WaveState* states) {
  return (planes.rigid ? Follow<true> : Follow<false>)(plan, planes, first, states);
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(FollowWaves);

wire::Miss FollowWaves(const wire::QuantizerPlan& plan, const wire::Planes& planes, size_t first,
                       wire::WaveState* states) {
  return HWY_DYNAMIC_DISPATCH(FollowWaves)(plan, planes, first, states);
}

}  // namespace posed::kernels
#endif
