// A local pose, from rows to a Transform for each joint.

#include <algorithm>

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/local_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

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
      constexpr int kFloats = 10;
      static_assert(sizeof(Transform) == kFloats * sizeof(float));
      auto* floats = reinterpret_cast<float*>(joints);
      StoreByJoint({t.x, t.y, t.z, q.x}, floats, kFloats);
      StoreByJoint({q.y, q.z, q.w, s.x}, floats + 4, kFloats);
      StoreByJoint({q.w, s.x, s.y, s.z}, floats + 6, kFloats);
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
