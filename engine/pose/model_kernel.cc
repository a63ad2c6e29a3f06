// Local to model space. A joint has to wait for its parent, so the lanes of a vector hold the same
// joint of several actors. A lone actor instead has the columns of one matrix in a vector.

#include <algorithm>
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
using V4 = hn::Vec<D4>;

constexpr int kMatrixRows = 12;

HWY_INLINE void StoreMatrices(const Matrices& m, Row* rows, int lane) {
  Store(m.x, rows, lane);
  Store(m.y, rows + 3, lane);
  Store(m.z, rows + 6, lane);
  Store(m.origin, rows + 9, lane);
}

// `scale` is null for none.
HWY_INLINE Matrices ComposeRows(const Row* translation, const Row* rotation, const Row* scale,
                                int lane) {
  const Matrices m = Compose(LoadVectors(translation, lane), LoadQuats(rotation, lane));
  return scale != nullptr ? Scaled(m, LoadVectors(scale, lane)) : m;
}

// The actors of one vector. Four floats of each go in a 128-bit part of it, so that actor 0 shares
// a vector with actors 4, 8 and 12.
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
      Put({m.x.x, m.x.y, m.x.z, m.y.x}, joint * kMatrixRows, scratch);
      Put({m.y.y, m.y.z, m.z.x, m.z.y}, joint * kMatrixRows + 4, scratch);
      Put({m.z.z, m.origin.x, m.origin.y, m.origin.z}, joint * kMatrixRows + 8, scratch);
    }
  }

 private:
  bool Moved(int group) const { return (moved_ & LocalPose::BitOf(group)) != 0; }

  HWY_INLINE static MatricesOf<T> MatrixAt(const T* v) {
    return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}};
  }

  template <typename Part = Tag>
  HWY_INLINE hn::Vec<Part> LoadParts(int actor, size_t offset) const {
    constexpr int kHalf = hn::MaxLanes(Part()) / 2;
    if constexpr (kHalf == 2) {
      return hn::Load(Part(), in_[actor] + offset);
    } else {
      return hn::Combine(Part(), LoadParts<hn::Half<Part> >(actor + kHalf, offset),
                         LoadParts<hn::Half<Part> >(actor, offset));
    }
  }

  template <typename Part = Tag>
  HWY_INLINE void StoreParts(hn::Vec<Part> parts, int actor, size_t offset) const {
    constexpr int kHalf = hn::MaxLanes(Part()) / 2;
    if constexpr (kHalf == 2) {
      hn::StoreU(parts, Part(), out_[actor] + offset);
    } else {
      const hn::Half<Part> half;
      StoreParts<hn::Half<Part> >(hn::LowerHalf(half, parts), actor, offset);
      StoreParts<hn::Half<Part> >(hn::UpperHalf(half, parts), actor + kHalf, offset);
    }
  }

  // Turns `count` rows of each actor's pose, whose lanes are joints, into vectors of actors.
  HWY_INLINE void Gather(int first_row, int count, T* joints) const {
    for (int row = 0; row < count; ++row) {
      for (int joint = 0; joint < kRowLanes; joint += 4) {
        const size_t offset = (first_row + row) * kRowLanes + joint;
        const QuatsOf<T> four = Transposed<T>({LoadParts(0, offset), LoadParts(1, offset),
                                               LoadParts(2, offset), LoadParts(3, offset)});
        T* to = joints + joint * kMatrixRows + row;
        to[0] = four.x;
        to[kMatrixRows] = four.y;
        to[2 * kMatrixRows] = four.z;
        to[3 * kMatrixRows] = four.w;
      }
    }
  }

  // Four floats of every actor's matrices, for its children and for its output.
  HWY_INLINE void Put(const QuatsOf<T>& floats, size_t offset, T* scratch) const {
    scratch[offset] = floats.x;
    scratch[offset + 1] = floats.y;
    scratch[offset + 2] = floats.z;
    scratch[offset + 3] = floats.w;
    const QuatsOf<T> four = Transposed(floats);
    StoreParts(four.x, 0, offset);
    StoreParts(four.y, 1, offset);
    StoreParts(four.z, 2, offset);
    StoreParts(four.w, 3, offset);
  }

  const Skeleton& skeleton_;
  const bool scaled_;
  uint64_t moved_ = 0;
  const float* in_[kActors];
  float* out_[kActors];
};

void ToModelAlone(const Skeleton& skeleton, const LocalPose& pose, Affine* model, Row* scratch) {
  const PoseLayout layout = skeleton.layout();
  for (int group = 0; group < layout.groups(); ++group) {
    const Row* translation = pose.rows + layout.first_row(layout.translation_block(group));
    const Row* scale = pose.rows + layout.first_row(layout.scale_block(group));
    for (int lane = 0; lane < kRowLanes; lane += kWidth) {
      StoreMatrices(ComposeRows(translation, pose.rows + group * kRotationRows,
                                pose.scaled ? scale : nullptr, lane),
                    scratch + group * kMatrixRows, lane);
    }
  }

  // Parents are read back from here, where each column has four floats to itself.
  float* const padded = scratch[layout.groups() * kMatrixRows].data();
  const int* parents = skeleton.parents().data();
  for (const int joint : skeleton.order()) {
    const Row* local = scratch + joint / kRowLanes * kMatrixRows;
    const int lane = joint % kRowLanes;
    float* columns = padded + joint * 16;
    if (parents[joint] == kNoJoint) {
      std::fill_n(columns, 16, 0.0F);
      for (int i = 0; i < kMatrixRows; ++i) columns[i / 3 * 4 + i % 3] = local[i][lane];
    } else {
      const float* parent = padded + parents[joint] * 16;
      const V4 x = hn::Load(D4(), parent);
      const V4 y = hn::Load(D4(), parent + 4);
      const V4 z = hn::Load(D4(), parent + 8);
      for (int i = 0; i < 4; ++i) {
        V4 column = x * hn::Set(D4(), local[3 * i][lane]) +
                    y * hn::Set(D4(), local[3 * i + 1][lane]) +
                    z * hn::Set(D4(), local[3 * i + 2][lane]);
        if (i == 3) column = column + hn::Load(D4(), parent + 12);
        hn::Store(column, D4(), columns + 4 * i);
      }
    }
    // Each column's fourth float is overwritten by the next column.
    auto* out = reinterpret_cast<float*>(model + joint);
    for (int i = 0; i < 3; ++i) hn::StoreU(hn::Load(D4(), columns + 4 * i), D4(), out + 3 * i);
    std::memcpy(out + 9, columns + 12, sizeof(Vec3));
  }
}

// Takes as many as fill over half of a vector, and leaves the rest to narrower ones.
template <typename Tag>
void ToModelBy(const Skeleton& skeleton, std::span<LocalPose> poses,
               std::span<Affine* const> models, Row* scratch) {
  constexpr size_t kActors = Troupe<Tag>::kActors;
  while (poses.size() > kActors / 2) {
    const size_t count = std::min(kActors, poses.size());
    const size_t slack = -reinterpret_cast<uintptr_t>(scratch) % sizeof(hn::Vec<Tag>);
    Troupe<Tag>(skeleton, poses.first(count), models)
        .ToModel(reinterpret_cast<hn::Vec<Tag>*>(scratch + slack / sizeof(Row)));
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
  ToModelBy<hn::CappedTag<float, kBatch> >(skeleton, poses, models, scratch);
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
