// A local pose, from rows to a Transform for each joint.

#include <algorithm>

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/local_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

static_assert(sizeof(Transform) == 10 * sizeof(float));

// Gives each of kWidth joints four of its floats, from `first` on.
HWY_INLINE void PutFloats(const Quats& floats, Transform* joints, int first) {
  const auto place = [&](int joint) { return reinterpret_cast<float*>(joints + joint) + first; };
#if HWY_TARGET == HWY_SCALAR
  int i = 0;
  for (const V one : {floats.x, floats.y, floats.z, floats.w}) place(0)[i++] = hn::GetLane(one);
#else
  const auto put = [&](V parts, int joint) HWY_ATTR {
    const hn::Full128<float> four;
#if HWY_MAX_BYTES > 16
    hn::StoreU(hn::LowerHalf(four, parts), four, place(joint));
    hn::StoreU(hn::UpperHalf(four, parts), four, place(joint + 4));
#else
    hn::StoreU(parts, four, place(joint));
#endif
  };
  const Quats by_joint = Transposed(floats);
  put(by_joint.x, 0);
  put(by_joint.y, 1);
  put(by_joint.z, 2);
  put(by_joint.w, 3);
#endif
}

}  // namespace

void ToLocal(const PoseLayout& layout, const LocalPose& pose, Transform* local) {
  for (int first = 0; first < layout.joints(); first += kWidth) {
    const int group = first / kRowLanes;
    const int lane = first % kRowLanes;
    const auto linear = [&](int block) HWY_ATTR {
      return LoadVectors(pose.rows + layout.first_row(block), lane);
    };
    const Vectors t = linear(layout.translation_block(group));
    const Vectors s = pose.scaled ? linear(layout.scale_block(group)) : Axis(Vec3(1));
    Quats q = LoadQuats(pose.rows + group * kRotationRows, lane);
    q = q * (Splat(1) / hn::Sqrt((q.w * q.w + q.x * q.x) + (q.y * q.y + q.z * q.z)));

    const auto put = [&](Transform* joints) HWY_ATTR {
      PutFloats({t.x, t.y, t.z, q.x}, joints, 0);
      PutFloats({q.y, q.z, q.w, s.x}, joints, 4);
      PutFloats({q.w, s.x, s.y, s.z}, joints, 6);
    };
    if (const int left = layout.joints() - first; left >= kWidth) {
      put(local + first);
    } else {
      std::array<Transform, kWidth> spare;
      put(spare.data());
      std::copy_n(spare.begin(), left, local + first);
    }
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(ToLocal);

void ToLocal(const PoseLayout& layout, const LocalPose& pose, Transform* local) {
  HWY_DYNAMIC_DISPATCH(ToLocal)(layout, pose, local);
}

}  // namespace posed::kernels
#endif
