// Local to model space. A joint has to wait for its parent, so the lanes of a vector hold the same
// joint of several actors. A lone actor instead has the columns of one matrix in its vectors.

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/pose/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/model_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

void ToModel(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models,
             Row* /*scratch*/) {
  const PoseLayout& layout = skeleton.layout();
  for (size_t i = 0; i < poses.size(); ++i) {
    MakeScaled(skeleton, poses[i]);
    for (const int joint : skeleton.order()) {
      const Affine local = ToAffine(layout.Get(std::span(poses[i].rows, layout.rows()), joint));
      const int parent = skeleton.parents()[joint];
      models[i][joint] = parent == kNoJoint ? local : models[i][parent] * local;
    }
  }
}

#else

namespace {

using D4 = hn::Full128<float>;

constexpr int kMatrixRows = 12;
constexpr int kPaddedFloats = 16;

// `scale` is null for none.
HWY_INLINE Matrices ComposeRows(const Row* translation, const Row* rotation, const Row* scale,
                                int lane) {
  const Matrices m = Compose(LoadVectors(translation, lane), LoadQuats(rotation, lane));
  return scale != nullptr ? Scaled(m, LoadVectors(scale, lane)) : m;
}

// Transposes as many vectors as each has lanes. The loops must unroll to stay in registers.
template <typename Tag, size_t kCount>
HWY_INLINE void Transpose(Tag tag, std::array<hn::Vec<Tag>, kCount>& v) {
  using T = hn::Vec<Tag>;
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; i += 4) {
    const QuatsOf<T> four = Transposed<T>({v[i], v[i + 1], v[i + 2], v[i + 3]});
    v[i] = four.x;
    v[i + 1] = four.y;
    v[i + 2] = four.z;
    v[i + 3] = four.w;
  }
  if constexpr (kCount >= 8) {
#pragma GCC unroll 8
    for (size_t pair = 0; pair < kCount / 2; ++pair) {
      const size_t i = pair / 4 * 8 + pair % 4;
      const T a = v[i], b = v[i + 4];
      v[i] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), a);
      v[i + 4] = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(a));
    }
  }
  if constexpr (kCount == 16) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      const T a = v[i], b = v[i + 8];
      v[i] = hn::ConcatLowerLower(tag, b, a);
      v[i + 8] = hn::ConcatUpperUpper(tag, b, a);
    }
  }
}

// The actors of one vector.
template <typename Tag>
class Troupe {
 public:
  using T = hn::Vec<Tag>;
  static constexpr int kActors = hn::MaxLanes(Tag());

  Troupe(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models)
      : skeleton_(skeleton), scaled_(std::ranges::any_of(poses, &LocalPose::scaled)) {
    for (size_t lane = 0; lane < kActors; ++lane) {
      const size_t actor = std::min(lane, poses.size() - 1);  // Spare lanes repeat the last.
      if (scaled_) MakeScaled(skeleton, poses[actor]);
      in_[lane] = poses[actor].rows->data();
      out_[lane] = reinterpret_cast<float*>(models[actor]);
      moved_ |= poses[actor].moved;
    }
  }

  // A joint's twelve vectors in `scratch` hold first its local transform, then its matrix.
  void ToModel(T* scratch) const {
    const PoseLayout layout = skeleton_.layout();
    for (int group = 0; group < layout.groups(); ++group) {
      T* joints = scratch + group * kRowLanes * kMatrixRows;
      Gather(group * kRotationRows, kRotationRows, joints + 3);
      if (Moved(group))
        Gather(layout.first_row(layout.translation_block(group)), kLinearRows, joints);
      if (scaled_) Gather(layout.first_row(layout.scale_block(group)), kLinearRows, joints + 7);
    }

    const int* parents = skeleton_.parents().data();
    const Row* rest = &skeleton_.rest_rows()[layout.first_row(layout.translation_block(0))];
    for (const int joint : skeleton_.order()) {
      T* v = scratch + joint * kMatrixRows;
      const Row* at_rest = rest + joint / kRowLanes * kLinearRows;
      const auto offset = [&](int axis) HWY_ATTR {
        return Moved(joint / kRowLanes) ? v[axis]
                                        : hn::Set(Tag(), at_rest[axis][joint % kRowLanes]);
      };
      MatricesOf<T> m = Compose<T>({offset(0), offset(1), offset(2)}, {v[3], v[4], v[5], v[6]});
      if (scaled_) m = Scaled(m, {v[7], v[8], v[9]});
      if (parents[joint] != kNoJoint) m = MatrixAt(scratch + parents[joint] * kMatrixRows) * m;
      PutAt(v, m);
    }
    Scatter(scratch, kMatrixRows * layout.joints());
  }

 private:
  bool Moved(int group) const { return (moved_ & LocalPose::BitOf(group)) != 0; }

  HWY_INLINE static MatricesOf<T> MatrixAt(const T* v) {
    return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}};
  }

  HWY_INLINE static void PutAt(T* v, const MatricesOf<T>& m) {
    const auto put = [](T* to, const VectorsOf<T>& column) HWY_ATTR {
      to[0] = column.x;
      to[1] = column.y;
      to[2] = column.z;
    };
    put(v, m.x);
    put(v + 3, m.y);
    put(v + 6, m.z);
    put(v + 9, m.origin);
  }

  // Turns `count` rows of each actor's pose, whose lanes are joints, into vectors of actors. Here
  // and below, the last vector overlaps the one before, and so stays within the floats.
  HWY_INLINE void Gather(int first_row, int count, T* joints) const {
    const int floats = count * kRowLanes;
    for (int next = 0; next < floats; next += kActors) {
      const int at = std::min(next, floats - kActors);
      std::array<T, kActors> v;
#pragma GCC unroll 16
      for (int i = 0; i < kActors; ++i)
        v[i] = hn::LoadU(Tag(), in_[i] + first_row * kRowLanes + at);
      Transpose(Tag(), v);
      T* to = joints + at % kRowLanes * kMatrixRows + at / kRowLanes;
#pragma GCC unroll 16
      for (int i = 0; i < kActors; ++i) to[i % kRowLanes * kMatrixRows + i / kRowLanes] = v[i];
    }
  }

  // And back, to each actor's matrices.
  HWY_INLINE void Scatter(const T* matrices, int floats) const {
    for (int next = 0; next < floats; next += kActors) {
      const int at = std::min(next, floats - kActors);
      std::array<T, kActors> v;
#pragma GCC unroll 16
      for (int i = 0; i < kActors; ++i) v[i] = matrices[at + i];
      Transpose(Tag(), v);
#pragma GCC unroll 16
      for (int i = 0; i < kActors; ++i) hn::StoreU(v[i], Tag(), out_[i] + at);
    }
  }

  const Skeleton& skeleton_;
  const bool scaled_;
  uint64_t moved_ = 0;
  const float* in_[kActors];
  float* out_[kActors];
};

// A joint's four columns in `scratch`, of four floats each, hold first its local matrix and then
// its model matrix. A vector takes as many columns as it can.
void ToModelAlone(const Skeleton& skeleton, const LocalPose& pose, Affine* model, float* scratch) {
  const PoseLayout layout = skeleton.layout();
  for (int first = 0; first < layout.joints(); first += kWidth) {
    const int group = first / kRowLanes;
    const Row* translation = pose.rows + layout.first_row(layout.translation_block(group));
    const Row* scale = pose.rows + layout.first_row(layout.scale_block(group));
    const Matrices m = ComposeRows(translation, pose.rows + group * kRotationRows,
                                   pose.scaled ? scale : nullptr, first % kRowLanes);
    float* to = scratch + first * kPaddedFloats;
    StoreByJoint({m.x.x, m.x.y, m.x.z, Splat(0)}, to, kPaddedFloats);
    StoreByJoint({m.y.x, m.y.y, m.y.z, Splat(0)}, to + 4, kPaddedFloats);
    StoreByJoint({m.z.x, m.z.y, m.z.z, Splat(0)}, to + 8, kPaddedFloats);
    StoreByJoint({m.origin.x, m.origin.y, m.origin.z, Splat(0)}, to + 12, kPaddedFloats);
  }

  const hn::CappedTag<float, kPaddedFloats> wide;
  constexpr int kLanes = hn::MaxLanes(wide);
  const auto axes = hn::FirstN(wide, kLanes - 4);  // In the last vector.
  const int* parents = skeleton.parents().data();
  for (const int joint : skeleton.order()) {
    if (parents[joint] == kNoJoint) continue;
    const float* parent = scratch + parents[joint] * kPaddedFloats;
    const auto x = hn::LoadDup128(wide, parent);
    const auto y = hn::LoadDup128(wide, parent + 4);
    const auto z = hn::LoadDup128(wide, parent + 8);
#pragma GCC unroll 4
    for (int at = 0; at < kPaddedFloats; at += kLanes) {
      float* columns = scratch + joint * kPaddedFloats + at;
      const auto local = hn::Load(wide, columns);
      auto sum =
          x * hn::Broadcast<0>(local) + y * hn::Broadcast<1>(local) + z * hn::Broadcast<2>(local);
      if (at + kLanes == kPaddedFloats) {
        sum = hn::IfThenElse(axes, sum, sum + hn::LoadDup128(wide, parent + 12));
      }
      hn::Store(sum, wide, columns);
    }
  }

  // Each column's fourth float is overwritten by the next column.
  auto* out = reinterpret_cast<float*>(model);
  const int last = 4 * layout.joints() - 1;
  int i = 0;
  if constexpr (kLanes == kPaddedFloats) {
    // A joint at a time, but for the last, whose spare floats would pass the end.
    static constexpr std::array<int32_t, kPaddedFloats> kPacked{0, 1, 2,  4,  5,  6,
                                                                8, 9, 10, 12, 13, 14};
    const auto packed = hn::SetTableIndices(wide, kPacked.data());
    for (; i + 5 <= last; i += 4) {
      hn::StoreU(hn::TableLookupLanes(hn::Load(wide, scratch + 4 * i), packed), wide, out + 3 * i);
    }
  }
#pragma GCC unroll 4
  for (; i < last; ++i) hn::StoreU(hn::Load(D4(), scratch + 4 * i), D4(), out + 3 * i);
  std::memcpy(out + 3 * last, scratch + 4 * last, sizeof(Vec3));
}

// Takes as many as fill over half of a vector, and leaves the rest to narrower ones.
template <typename Tag>
void ToModelBy(const Skeleton& skeleton, std::span<LocalPose> poses,
               std::span<Affine* const> models, float* scratch) {
  constexpr size_t kActors = Troupe<Tag>::kActors;
  const bool fills_a_vector = skeleton.joint_count() * size_t{kMatrixRows} >= kActors;
  while (fills_a_vector && poses.size() > kActors / 2) {
    const size_t count = std::min(kActors, poses.size());
    Troupe<Tag>(skeleton, poses.first(count), models)
        .ToModel(reinterpret_cast<hn::Vec<Tag>*>(scratch));
    poses = poses.subspan(count);
    models = models.subspan(count);
  }
  if constexpr (kActors > kRowLanes) {
    ToModelBy<hn::Half<Tag> >(skeleton, poses, models, scratch);
  } else {
    for (size_t i = 0; i < poses.size(); ++i) ToModelAlone(skeleton, poses[i], models[i], scratch);
  }
}

}  // namespace

void ToModel(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models,
             Row* scratch) {
  using Widest = hn::CappedTag<float, kBatch>;
  const size_t slack = -reinterpret_cast<uintptr_t>(scratch) % sizeof(hn::Vec<Widest>);
  ToModelBy<Widest>(skeleton, poses, models, scratch[slack / sizeof(Row)].data());
}

#endif

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(ToModel);

void ToModel(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models,
             Row* scratch) {
  HWY_DYNAMIC_DISPATCH(ToModel)(skeleton, poses, models, scratch);
}

}  // namespace posed::kernels
#endif
