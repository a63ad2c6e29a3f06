// Rounds a pose, measures what that did to it in world space, and restores it. As in engine/pose,
// every target gives the same bits.

#include <cstddef>
#include <cstring>

#include "engine/wire/codes.h"
#include "engine/wire/quantizer_plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/wire/quantizer_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

using wire::Planes;
using wire::QuantizerPlan;
using wire::WaveState;
using Ints = hn::RebindToSigned<D>;

struct Axes {
  Vectors x, y, z;
};

HWY_INLINE Vectors LoadPlanes(Planes planes, int plane, size_t slot) {
  return {hn::LoadU(D(), planes[plane] + slot), hn::LoadU(D(), planes[plane + 1] + slot),
          hn::LoadU(D(), planes[plane + 2] + slot)};
}

HWY_INLINE void StorePlanes(const Vectors& v, Planes planes, int plane, size_t slot) {
  hn::Store(v.x, D(), planes[plane] + slot);
  hn::Store(v.y, D(), planes[plane + 1] + slot);
  hn::Store(v.z, D(), planes[plane + 2] + slot);
}

HWY_INLINE void StoreAxes(const Quats& rotation, const Vectors& scale, Planes planes, int plane,
                          size_t slot) {
  const Matrices m = Scaled(Compose(scale, rotation), scale);
  StorePlanes(m.x, planes, plane, slot);
  StorePlanes(m.y, planes, plane + 3, slot);
  StorePlanes(m.z, planes, plane + 6, slot);
}

// Stores the nearest codes, and returns them. What is too large, or NaN, becomes 0.
HWY_INLINE Vectors RoundToCodes(const Vectors& steps, int32_t* codes) {
  const auto round = [](V value, int32_t* to) HWY_ATTR {
    const auto code =
        hn::NearestInt(hn::IfThenElseZero(hn::Abs(value) < Splat(wire::kLargestCode), value));
    hn::StoreU(code, Ints(), to);
    return hn::ConvertTo(D(), code);
  };
  return {round(steps.x, codes), round(steps.y, codes + kRowLanes),
          round(steps.z, codes + wire::kZ)};
}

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

HWY_INLINE V Square(const Vectors& v) { return Dot(v, v); }

// A bit for each lane, from `lane` on, that is past its limit.
HWY_INLINE unsigned FollowWave(const QuantizerPlan::Wave& wave, int lane, float limit,
                               Planes planes, const WaveState& parent, WaveState& state) {
  const int32_t* lanes = wave.parent_lane.data() + lane;
  const auto slot = static_cast<size_t>(wave.first) + lane;

  const Axes exact = AxesFromParents(parent.exact.data(), lanes);
  const Vectors translation = LoadPlanes(planes, Planes::kTranslation, slot);
  const Vectors bone = Apply(exact, translation);
  for (int axis = 0; axis < 9; axis += 3) {
    Store(Apply(exact, LoadPlanes(planes, Planes::kAxes + axis, slot)), &state.exact[axis], lane);
  }

  const Axes coded = AxesFromParents(parent.coded.data(), lanes);
  const Vectors drift = VectorsFromParents(parent.drift.data(), lanes) +
                        (Apply(coded, LoadPlanes(planes, Planes::kCodedTranslation, slot)) - bone);
  Store(drift, state.drift.data(), lane);
  V all_axes = Splat(0);    // The sum of the squares of the axes' errors.
  V worst_axis = Splat(0);  // The largest square of one, as a fraction of that axis.
  for (int axis = 0; axis < 9; axis += 3) {
    const Vectors got = Apply(coded, LoadPlanes(planes, Planes::kCodedAxes + axis, slot));
    Store(got, &state.coded[axis], lane);
    const Vectors want = LoadVectors(&state.exact[axis], lane);
    const V error = Square(got - want);
    all_axes = all_axes + error;
    worst_axis = hn::Max(worst_axis, error / (Square(want) + Splat(1e-36F)));
  }

  const Vectors scale = LoadPlanes(planes, Planes::kScale, slot);
  const V parent_gain = FromParents(parent.gain, lanes);
  const V gain =
      parent_gain * hn::Max(hn::Abs(scale.x), hn::Max(hn::Abs(scale.y), hn::Abs(scale.z)));
  const V length = hn::Abs(translation.x) + hn::Abs(translation.y) + hn::Abs(translation.z);
  const V doubt = FromParents(parent.doubt, lanes) + Splat(wave.rounding) * parent_gain * length;
  Store(gain, state.gain, lane);
  Store(doubt, state.doubt, lane);

  const V radius = Load(wave.probe_radius, lane);
  const V around = hn::Sqrt(
      hn::Max(worst_axis * Splat(static_cast<float>(wire::kAxisLength * wire::kAxisLength)),
              all_axes * (radius * radius)));
  const V room = Splat(limit) - (around + doubt + Splat(wave.rounding) * gain * radius);
  // Targets differ in what Max makes of NaN, so the sum is tested too.
  const auto within =
      hn::And(hn::And(Square(drift) <= room * room, room > Splat(0)), all_axes < Splat(1e36F));
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(D(), hn::Not(within), bits.data());
  return unsigned{bits[0]} << lane;
}

#if HWY_TARGET != HWY_SCALAR
// Four floats from each of `from(0)` to `from(3)` go crosswise to `to(0)` to `to(3)`.
template <typename From, typename To>
HWY_INLINE void Transpose(From from, To to) {
  const hn::Full128<float> four;
  const hn::Full128<uint64_t> pairs;
  const auto a = hn::LoadU(four, from(0)), b = hn::LoadU(four, from(1));
  const auto c = hn::LoadU(four, from(2)), d = hn::LoadU(four, from(3));
  const auto store = [&](auto ab, auto cd, int i) HWY_ATTR {
    const auto first = hn::BitCast(pairs, ab), second = hn::BitCast(pairs, cd);
    hn::StoreU(hn::BitCast(four, hn::InterleaveLower(pairs, first, second)), four, to(i));
    hn::StoreU(hn::BitCast(four, hn::InterleaveUpper(pairs, first, second)), four, to(i + 1));
  };
  store(hn::InterleaveLower(four, a, b), hn::InterleaveLower(four, c, d), 0);
  store(hn::InterleaveUpper(four, a, b), hn::InterleaveUpper(four, c, d), 2);
}
#endif

HWY_INLINE Vectors LoadCodes(const int32_t* codes) {
  return {hn::ConvertTo(D(), hn::LoadU(Ints(), codes)),
          hn::ConvertTo(D(), hn::LoadU(Ints(), codes + kRowLanes)),
          hn::ConvertTo(D(), hn::LoadU(Ints(), codes + wire::kZ))};
}

}  // namespace

void SpreadPose(std::span<const wire::Slot> slots, std::span<const Transform> local,
                Planes planes) {
  static_assert(sizeof(Transform) == 10 * sizeof(float));
  static constexpr Transform kIdentity;
  const auto floats = [&](size_t slot) {
    return reinterpret_cast<const float*>(slot < slots.size() ? &local[slots[slot].joint]
                                                              : &kIdentity);
  };
  const size_t end = wire::GroupsOf(slots.size()) * kRowLanes;
#if HWY_TARGET == HWY_SCALAR
  for (size_t slot = 0; slot < end; ++slot) {
    for (int plane = 0; plane < 10; ++plane) planes[plane][slot] = floats(slot)[plane];
  }
#else
  for (size_t slot = 0; slot < end; slot += 4) {
    const std::array from{floats(slot), floats(slot + 1), floats(slot + 2), floats(slot + 3)};
    for (const int plane : {0, 4, 6}) {
      Transpose([&](int i) { return from[i] + plane; },
                [&](int i) { return planes[plane + i] + slot; });
    }
  }
#endif
}

bool IsScaled(const QuantizerPlan& plan, Planes planes) {
  for (size_t slot = 0; slot < plan.groups.size() * kRowLanes; slot += kWidth) {
    const Vectors got = LoadPlanes(planes, Planes::kScale, slot);
    const Vectors rest =
        LoadVectors(plan.groups[slot / kRowLanes].scale.data(), static_cast<int>(slot % kRowLanes));
    if (!hn::AllTrue(D(), hn::And(got.x == rest.x, hn::And(got.y == rest.y, got.z == rest.z)))) {
      return true;
    }
  }
  return false;
}

void RoundPose(const QuantizerPlan& plan, float fineness, Planes planes, int coded_scale,
               int32_t* codes) {
  for (size_t slot = 0; slot < plan.groups.size() * kRowLanes; slot += kWidth) {
    const QuantizerPlan::Group& group = plan.groups[slot / kRowLanes];
    const auto lane = static_cast<int>(slot % kRowLanes);

    const Vectors place = LoadVectors(group.translation.data(), lane);
    const V move_step = Load(group.translation_step, lane) * Splat(fineness);
    const Vectors moves = RoundToCodes(
        (LoadPlanes(planes, Planes::kTranslation, slot) - place) * (Splat(1) / move_step),
        codes + CodeIndex(wire::Part::kTranslation, slot));
    StorePlanes(place + moves * move_step, planes, Planes::kCodedTranslation, slot);

    const Vectors xyz = LoadPlanes(planes, Planes::kRotation, slot);
    const Quats rotation{xyz.x, xyz.y, xyz.z, hn::Load(D(), planes[Planes::kRotation + 3] + slot)};
    StoreAxes(rotation, LoadPlanes(planes, Planes::kScale, slot), planes, Planes::kAxes, slot);

    const Quats rest = LoadQuats(group.rotation.data(), lane);
    const Quats turn = Conjugate(rest) * rotation;
    const V turn_step = Load(group.rotation_step, lane) * Splat(fineness);
    const V divisor = turn.w + hn::CopySign(hn::Sqrt(Dot(rotation, rotation)), turn.w);
    const Vectors p =
        RoundToCodes(Vectors{turn.x, turn.y, turn.z} * (Splat(1) / (divisor * turn_step)),
                     codes + CodeIndex(wire::Part::kRotation, slot)) *
        turn_step;
    StoreAxes(rest * Quats{p.x + p.x, p.y + p.y, p.z + p.z, Splat(1) - Square(p)},
              LoadPlanes(planes, coded_scale, slot), planes, Planes::kCodedAxes, slot);
  }
}

wire::Miss FollowWaves(const QuantizerPlan& plan, Planes planes, size_t first, WaveState* states) {
  for (size_t i = first; i < plan.waves.size(); ++i) {
    const QuantizerPlan::Wave& wave = plan.waves[i];
    unsigned missed = 0;
    for (int lane = 0; lane < kRowLanes && lane < wave.count; lane += kWidth) {
      missed |= FollowWave(wave, lane, plan.limit, planes, states[wave.parent], states[i + 1]);
    }
    missed &= (1U << wave.count) - 1;
    if (missed != 0) return {i, missed};
  }
  return {};
}

void RestorePose(const QuantizerPlan& plan, std::span<const wire::Slot> slots, float fineness,
                 const int32_t* codes, std::span<Transform> local) {
  for (size_t first = 0; first < slots.size(); first += kRowLanes) {
    const QuantizerPlan::Group& group = plan.groups[first / kRowLanes];
    std::array<Row, 10> rows;  // As in a Transform.
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      const Vectors move = LoadCodes(codes + CodeIndex(wire::Part::kTranslation, first + lane)) *
                           (Load(group.translation_step, lane) * Splat(fineness));
      Store(LoadVectors(group.translation.data(), lane) + move, &rows[Planes::kTranslation], lane);
      const Vectors p = LoadCodes(codes + CodeIndex(wire::Part::kRotation, first + lane)) *
                        (Load(group.rotation_step, lane) * Splat(fineness));
      const Quats turn = Quats{p.x + p.x, p.y + p.y, p.z + p.z, Splat(1) - Square(p)} *
                         (Splat(1) / (Splat(1) + Square(p)));
      Store(LoadQuats(group.rotation.data(), lane) * turn, &rows[Planes::kRotation], lane);
      Store(LoadVectors(group.scale.data(), lane), &rows[Planes::kScale], lane);
    }
    Transform unused;
    const auto floats = [&](size_t lane) {
      const size_t slot = first + lane;
      return reinterpret_cast<float*>(slot < slots.size() ? &local[slots[slot].joint] : &unused);
    };
#if HWY_TARGET == HWY_SCALAR
    for (size_t lane = 0; lane < kRowLanes; ++lane) {
      for (int row = 0; row < 10; ++row) floats(lane)[row] = rows[row][lane];
    }
#else
    for (size_t lane = 0; lane < kRowLanes; lane += 4) {
      const std::array to{floats(lane), floats(lane + 1), floats(lane + 2), floats(lane + 3)};
      for (const int row : {0, 4, 6}) {
        Transpose([&](int i) { return &rows[row + i][lane]; }, [&](int i) { return to[i] + row; });
      }
    }
#endif
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(SpreadPose);
HWY_EXPORT(IsScaled);
HWY_EXPORT(RoundPose);
HWY_EXPORT(FollowWaves);
HWY_EXPORT(RestorePose);

void SpreadPose(std::span<const wire::Slot> slots, std::span<const Transform> local,
                wire::Planes planes) {
  HWY_DYNAMIC_DISPATCH(SpreadPose)(slots, local, planes);
}

bool IsScaled(const wire::QuantizerPlan& plan, wire::Planes planes) {
  return HWY_DYNAMIC_DISPATCH(IsScaled)(plan, planes);
}

void RoundPose(const wire::QuantizerPlan& plan, float fineness, wire::Planes planes,
               int coded_scale, int32_t* codes) {
  HWY_DYNAMIC_DISPATCH(RoundPose)(plan, fineness, planes, coded_scale, codes);
}

wire::Miss FollowWaves(const wire::QuantizerPlan& plan, wire::Planes planes, size_t first,
                       wire::WaveState* states) {
  return HWY_DYNAMIC_DISPATCH(FollowWaves)(plan, planes, first, states);
}

void RestorePose(const wire::QuantizerPlan& plan, std::span<const wire::Slot> slots, float fineness,
                 const int32_t* codes, std::span<Transform> local) {
  HWY_DYNAMIC_DISPATCH(RestorePose)(plan, slots, fineness, codes, local);
}

}  // namespace posed::kernels
#endif
