// A block's rotations in as few vectors as hold them: where a vector has room, two rows share it.
// Highway includes this once for each target.

#if defined(POSED_TURNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSED_TURNS_INL_H
#undef POSED_TURNS_INL_H
#else
#define POSED_TURNS_INL_H
#endif

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

#if HWY_MAX_BYTES >= 64

using Paired = hn::CappedTag<float, 2 * kRowLanes>;

// A number for each joint, in both halves.
using Share = hn::Vec<Paired>;

struct Turns {
  Share xy, zw;
};

HWY_INLINE Share ShareOf(float value) { return hn::Set(Paired(), value); }
HWY_INLINE Share ShareOf(V values) { return hn::Combine(Paired(), values, values); }

HWY_INLINE Turns LoadTurns(const Row* rows, int /*lane*/) {
  return {hn::LoadU(Paired(), rows[0].data()), hn::LoadU(Paired(), rows[2].data())};
}

HWY_INLINE Turns LoadTurns(const ShortRow* rows, int /*lane*/) {
  const auto load = [](const ShortRow& first) HWY_ATTR {
    const auto shorts = hn::LoadU(hn::Rebind<int16_t, Paired>(), first.data());
    return hn::ConvertTo(Paired(), hn::PromoteTo(hn::Rebind<int32_t, Paired>(), shorts));
  };
  return {load(rows[0]), load(rows[2])};
}

HWY_INLINE void Store(const Turns& q, Row* rows, int /*lane*/) {
  hn::StoreU(q.xy, Paired(), rows[0].data());
  hn::StoreU(q.zw, Paired(), rows[2].data());
}

// The dot product, summed in the order that suits pairs.
HWY_INLINE Share Agreement(const Turns& a, const Turns& b) {
  const Share halves = a.xy * b.xy + a.zw * b.zw;
  return halves + hn::ConcatLowerUpper(Paired(), halves, halves);
}

HWY_INLINE Turns operator+(const Turns& a, const Turns& b) { return {a.xy + b.xy, a.zw + b.zw}; }
HWY_INLINE Turns operator*(const Turns& q, Share factor) { return {q.xy * factor, q.zw * factor}; }

HWY_INLINE Turns FlipWhere(Share sign, const Turns& q) {
  const Share bit = hn::And(sign, hn::SignBit(Paired()));
  return {hn::Xor(q.xy, bit), hn::Xor(q.zw, bit)};
}

HWY_INLINE Turns NoTurns() { return {ShareOf(0), ShareOf(0)}; }

#else

using Share = V;
using Turns = Quats;

HWY_INLINE Share ShareOf(float value) { return Splat(value); }
HWY_INLINE Share ShareOf(V values) { return values; }

template <typename AnyRow>
HWY_INLINE Turns LoadTurns(const AnyRow* rows, int lane) {
  return LoadQuats(rows, lane);
}

HWY_INLINE Share Agreement(const Turns& a, const Turns& b) {
  return (a.x * b.x + a.z * b.z) + (a.y * b.y + a.w * b.w);
}

HWY_INLINE Turns NoTurns() { return {Splat(0), Splat(0), Splat(0), Splat(0)}; }

#endif

// The term takes the sign that agrees with the sum so far.
HWY_INLINE Turns AddAgreeing(const Turns& sum, const Turns& term) {
  // Adding zero turns -0 into +0, so that a sum of nothing flips nothing.
  return sum + FlipWhere(Agreement(sum, term) + ShareOf(0), term);
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
