// Rounds a pose and restores it. As in engine/pose, every target gives the same bits.

#include <cstddef>

#include "engine/wire/codes.h"
#include "engine/wire/quantizer_plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/wire/quantizer_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/wire/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

using wire::Planes;
using wire::QuantizerPlan;

HWY_INLINE void StorePlanes(const Vectors& v, Planes planes, int plane, size_t slot) {
  hn::Store(v.x, D(), planes[plane] + slot);
  hn::Store(v.y, D(), planes[plane + 1] + slot);
  hn::Store(v.z, D(), planes[plane + 2] + slot);
}

HWY_INLINE void StoreQuatPlanes(const Quats& q, Planes planes, int plane, size_t slot) {
  StorePlanes({q.x, q.y, q.z}, planes, plane, slot);
  hn::Store(q.w, D(), planes[plane + 3] + slot);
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

    const Quats rotation = LoadQuatPlanes(planes, Planes::kRotation, slot);
    const Quats rest = LoadQuats(group.rotation.data(), lane);
    const Quats turn = Conjugate(rest) * rotation;
    const V turn_step = Load(group.rotation_step, lane) * Splat(fineness);
    const V length = hn::CopySign(hn::Sqrt(Dot(rotation, rotation)), turn.w);
    const Vectors p =
        RoundToCodes(Vectors{turn.x, turn.y, turn.z} * (Splat(1) / ((turn.w + length) * turn_step)),
                     codes + CodeIndex(wire::Part::kRotation, slot)) *
        turn_step;
    const Quats coded = rest * Quats{p.x + p.x, p.y + p.y, p.z + p.z, Splat(1) - Square(p)};
    if (planes.rigid) {
      StoreQuatPlanes(rotation * (Splat(1) / length), planes, Planes::kAxes, slot);
      StoreQuatPlanes(coded * (Splat(1) / (Splat(1) + Square(p))), planes, Planes::kCodedAxes,
                      slot);
    } else {
      StoreAxes(rotation, LoadPlanes(planes, Planes::kScale, slot), planes, Planes::kAxes, slot);
      StoreAxes(coded, LoadPlanes(planes, coded_scale, slot), planes, Planes::kCodedAxes, slot);
    }
  }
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
HWY_EXPORT(RestorePose);

void SpreadPose(std::span<const wire::Slot> slots, std::span<const Transform> local,
                const wire::Planes& planes) {
  HWY_DYNAMIC_DISPATCH(SpreadPose)(slots, local, planes);
}

bool IsScaled(const wire::QuantizerPlan& plan, const wire::Planes& planes) {
  return HWY_DYNAMIC_DISPATCH(IsScaled)(plan, planes);
}

void RoundPose(const wire::QuantizerPlan& plan, float fineness, const wire::Planes& planes,
               int coded_scale, int32_t* codes) {
  HWY_DYNAMIC_DISPATCH(RoundPose)(plan, fineness, planes, coded_scale, codes);
}

void RestorePose(const wire::QuantizerPlan& plan, std::span<const wire::Slot> slots, float fineness,
                 const int32_t* codes, std::span<Transform> local) {
  HWY_DYNAMIC_DISPATCH(RestorePose)(plan, slots, fineness, codes, local);
}

}  // namespace posed::kernels
#endif
