// Vectors from Planes, shared by the kernels. Highway includes this once for each target.

#if defined(POSED_PLANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSED_PLANES_INL_H
#undef POSED_PLANES_INL_H
#else
#define POSED_PLANES_INL_H
#endif

#include "engine/pose/lanes-inl.h"
#include "engine/wire/quantizer_plan.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

using Ints = hn::RebindToSigned<D>;

HWY_INLINE Vectors LoadPlanes(wire::Planes planes, int plane, size_t slot) {
  return {hn::LoadU(D(), planes[plane] + slot), hn::LoadU(D(), planes[plane + 1] + slot),
          hn::LoadU(D(), planes[plane + 2] + slot)};
}

HWY_INLINE Quats LoadQuatPlanes(wire::Planes planes, int plane, size_t slot) {
  const Vectors xyz = LoadPlanes(planes, plane, slot);
  return {xyz.x, xyz.y, xyz.z, hn::LoadU(D(), planes[plane + 3] + slot)};
}

HWY_INLINE V Square(const Vectors& v) { return Dot(v, v); }

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
