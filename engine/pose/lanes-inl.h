// Vectors of joints, shared by the kernels. Highway includes this once for each target.

#if defined(POSED_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSED_LANES_INL_H
#undef POSED_LANES_INL_H
#else
#define POSED_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "engine/asset/baked_clip.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<float, kRowLanes>;
using V = hn::Vec<D>;

// Lanes in a vector. Where that is under a row's, a kernel takes each row in parts.
inline constexpr int kWidth = hn::MaxLanes(D());

HWY_INLINE V Splat(float value) { return hn::Set(D(), value); }

HWY_INLINE V Load(const Row& row, int lane) { return hn::Load(D(), row.data() + lane); }

HWY_INLINE V Load(const ShortRow& row, int lane) {
  const auto shorts = hn::Load(hn::Rebind<int16_t, D>(), row.data() + lane);
  return hn::ConvertTo(D(), hn::PromoteTo(hn::Rebind<int32_t, D>(), shorts));
}

HWY_INLINE void Store(V value, Row& row, int lane) { hn::Store(value, D(), row.data() + lane); }

struct Quats {
  V x, y, z, w;
};

template <typename AnyRow>
HWY_INLINE Quats LoadQuats(const AnyRow* rows, int lane) {
  return {Load(rows[0], lane), Load(rows[1], lane), Load(rows[2], lane), Load(rows[3], lane)};
}

HWY_INLINE void Store(const Quats& q, Row* rows, int lane) {
  Store(q.x, rows[0], lane);
  Store(q.y, rows[1], lane);
  Store(q.z, rows[2], lane);
  Store(q.w, rows[3], lane);
}

HWY_INLINE V Dot(const Quats& a, const Quats& b) {
  return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

HWY_INLINE Quats operator+(const Quats& a, const Quats& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

HWY_INLINE Quats operator*(const Quats& q, V factor) {
  return {q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// The rotation `b`, and then `a`.
HWY_INLINE Quats operator*(const Quats& a, const Quats& b) {
  return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
          (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
          (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
          (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

HWY_INLINE Quats WithLength(const Quats& q, V length) { return q * (length / hn::Sqrt(Dot(q, q))); }

// `value`, negated in the lanes where `sign` is negative.
HWY_INLINE V FlipWhere(V sign, V value) { return hn::Xor(value, hn::And(sign, hn::SignBit(D()))); }

HWY_INLINE Quats FlipWhere(V sign, const Quats& q) {
  return {FlipWhere(sign, q.x), FlipWhere(sign, q.y), FlipWhere(sign, q.z), FlipWhere(sign, q.w)};
}

HWY_INLINE Quats Conjugate(const Quats& q) {
  return {hn::Neg(q.x), hn::Neg(q.y), hn::Neg(q.z), q.w};
}

// The term takes the sign that agrees with the sum so far.
HWY_INLINE Quats AddAligned(const Quats& sum, const Quats& term) {
  // Adding zero turns -0 into +0, so that a sum of nothing flips nothing.
  return sum + FlipWhere(Dot(sum, term) + Splat(0), term);
}

struct Vectors {
  V x, y, z;
};

template <typename AnyRow>
HWY_INLINE Vectors LoadVectors(const AnyRow* rows, int lane) {
  return {Load(rows[0], lane), Load(rows[1], lane), Load(rows[2], lane)};
}

HWY_INLINE void Store(const Vectors& v, Row* rows, int lane) {
  Store(v.x, rows[0], lane);
  Store(v.y, rows[1], lane);
  Store(v.z, rows[2], lane);
}

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Vectors operator*(const Vectors& a, const Vectors& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

HWY_INLINE Vectors operator*(const Vectors& v, V factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
