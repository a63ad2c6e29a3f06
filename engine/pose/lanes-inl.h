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

// These three and their arithmetic also serve wider vectors, whose lanes are actors.
template <typename T>
struct QuatsOf {
  T x, y, z, w;
};

template <typename T>
struct VectorsOf {
  T x, y, z;
};

template <typename T>
struct MatricesOf {
  VectorsOf<T> x, y, z, origin;
};

using Quats = QuatsOf<V>;
using Vectors = VectorsOf<V>;
using Matrices = MatricesOf<V>;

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

template <typename T>
HWY_INLINE T Dot(const QuatsOf<T>& a, const QuatsOf<T>& b) {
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

template <typename AnyRow>
HWY_INLINE Vectors LoadVectors(const AnyRow* rows, int lane) {
  return {Load(rows[0], lane), Load(rows[1], lane), Load(rows[2], lane)};
}

HWY_INLINE void Store(const Vectors& v, Row* rows, int lane) {
  Store(v.x, rows[0], lane);
  Store(v.y, rows[1], lane);
  Store(v.z, rows[2], lane);
}

template <typename T>
HWY_INLINE VectorsOf<T> operator+(const VectorsOf<T>& a, const VectorsOf<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Vectors operator*(const Vectors& a, const Vectors& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <typename T>
HWY_INLINE VectorsOf<T> operator*(const VectorsOf<T>& v, T factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}

HWY_INLINE Vectors Axis(Vec3 v) { return {Splat(v.x), Splat(v.y), Splat(v.z)}; }

HWY_INLINE V Dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE V Length(const Vectors& v) { return hn::Sqrt(Dot(v, v)); }

HWY_INLINE Vectors Cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Vectors Select(hn::Mask<D> where, const Vectors& a, const Vectors& b) {
  return {hn::IfThenElse(where, a.x, b.x), hn::IfThenElse(where, a.y, b.y),
          hn::IfThenElse(where, a.z, b.z)};
}

HWY_INLINE Quats Select(hn::Mask<D> where, const Quats& a, const Quats& b) {
  return {hn::IfThenElse(where, a.x, b.x), hn::IfThenElse(where, a.y, b.y),
          hn::IfThenElse(where, a.z, b.z), hn::IfThenElse(where, a.w, b.w)};
}

// With Scaled, this is ToAffine operation for operation.
template <typename T>
HWY_INLINE MatricesOf<T> Compose(const VectorsOf<T>& translation, const QuatsOf<T>& q) {
  const T one = hn::Set(hn::DFromV<T>(), 1);
  const T s = hn::Set(hn::DFromV<T>(), 2) / Dot(q, q);
  const T xs = q.x * s, ys = q.y * s, zs = q.z * s;
  const T xx = q.x * xs, yy = q.y * ys, zz = q.z * zs;
  const T xy = q.x * ys, xz = q.x * zs, yz = q.y * zs;
  const T wx = q.w * xs, wy = q.w * ys, wz = q.w * zs;
  return {{one - (yy + zz), xy + wz, xz - wy},
          {xy - wz, one - (xx + zz), yz + wx},
          {xz + wy, yz - wx, one - (xx + yy)},
          translation};
}

template <typename T>
HWY_INLINE MatricesOf<T> Scaled(const MatricesOf<T>& m, const VectorsOf<T>& scale) {
  return {m.x * scale.x, m.y * scale.y, m.z * scale.z, m.origin};
}

template <typename T>
HWY_INLINE VectorsOf<T> Rotate(const MatricesOf<T>& m, const VectorsOf<T>& v) {
  return m.x * v.x + m.y * v.y + m.z * v.z;
}

template <typename T>
HWY_INLINE VectorsOf<T> Apply(const MatricesOf<T>& m, const VectorsOf<T>& point) {
  return Rotate(m, point) + m.origin;
}

template <typename T>
HWY_INLINE MatricesOf<T> operator*(const MatricesOf<T>& parent, const MatricesOf<T>& child) {
  return {Rotate(parent, child.x), Rotate(parent, child.y), Rotate(parent, child.z),
          Apply(parent, child.origin)};
}

#if HWY_TARGET != HWY_SCALAR
// Swaps rows and columns within each 128-bit part of four vectors.
template <typename T>
HWY_INLINE QuatsOf<T> Transposed(const QuatsOf<T>& in) {
  const hn::DFromV<T> d;
  const hn::Repartition<uint64_t, hn::DFromV<T>> pairs;
  const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(d, in.x, in.y));
  const auto xy_high = hn::BitCast(pairs, hn::InterleaveUpper(d, in.x, in.y));
  const auto zw_low = hn::BitCast(pairs, hn::InterleaveLower(d, in.z, in.w));
  const auto zw_high = hn::BitCast(pairs, hn::InterleaveUpper(d, in.z, in.w));
  return {hn::BitCast(d, hn::InterleaveLower(pairs, xy_low, zw_low)),
          hn::BitCast(d, hn::InterleaveUpper(pairs, xy_low, zw_low)),
          hn::BitCast(d, hn::InterleaveLower(pairs, xy_high, zw_high)),
          hn::BitCast(d, hn::InterleaveUpper(pairs, xy_high, zw_high))};
}
#endif

// Gives each of kWidth joints, which lie `stride` floats apart, its four floats.
HWY_INLINE void StoreByJoint(const Quats& floats, float* to, int stride) {
#if HWY_TARGET == HWY_SCALAR
  static_cast<void>(stride);
  for (const V one : {floats.x, floats.y, floats.z, floats.w}) *to++ = hn::GetLane(one);
#else
  const auto put = [&](V parts, int joint) HWY_ATTR {
    const hn::Full128<float> four;
#if HWY_MAX_BYTES > 16
    hn::StoreU(hn::LowerHalf(four, parts), four, to + joint * stride);
    hn::StoreU(hn::UpperHalf(four, parts), four, to + (joint + 4) * stride);
#else
    hn::StoreU(parts, four, to + joint * stride);
#endif
  };
  const Quats by_joint = Transposed(floats);
  put(by_joint.x, 0);
  put(by_joint.y, 1);
  put(by_joint.z, 2);
  put(by_joint.w, 3);
#endif
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
