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

HWY_INLINE Matrices LoadMatrices(const Row* rows) {
  return {LoadVectors(rows, 0), LoadVectors(rows + 3, 0), LoadVectors(rows + 6, 0),
          LoadVectors(rows + 9, 0)};
}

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

// Swaps rows and columns within each 128-bit part of four vectors.
HWY_INLINE Quats Transpose(const Quats& in) {
  const hn::Repartition<uint64_t, D> pairs;
  const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(D(), in.x, in.y));
  const auto xy_high = hn::BitCast(pairs, hn::InterleaveUpper(D(), in.x, in.y));
  const auto zw_low = hn::BitCast(pairs, hn::InterleaveLower(D(), in.z, in.w));
  const auto zw_high = hn::BitCast(pairs, hn::InterleaveUpper(D(), in.z, in.w));
  return {hn::BitCast(D(), hn::InterleaveLower(pairs, xy_low, zw_low)),
          hn::BitCast(D(), hn::InterleaveUpper(pairs, xy_low, zw_low)),
          hn::BitCast(D(), hn::InterleaveLower(pairs, xy_high, zw_high)),
          hn::BitCast(D(), hn::InterleaveUpper(pairs, xy_high, zw_high))};
}

// Four floats of one actor go in each 128-bit part of a vector: actors 0 and 4, 1 and 5, and so on.
HWY_INLINE V LoadParts(const float* const* actors, size_t offset) {
#if HWY_MAX_BYTES > 16
  return hn::Combine(D(), hn::Load(D4(), actors[4] + offset), hn::Load(D4(), actors[0] + offset));
#else
  return hn::Load(D(), actors[0] + offset);
#endif
}

HWY_INLINE void StoreParts(V parts, float* const* actors, size_t offset) {
#if HWY_MAX_BYTES > 16
  hn::StoreU(hn::LowerHalf(D4(), parts), D4(), actors[0] + offset);
  hn::StoreU(hn::UpperHalf(D4(), parts), D4(), actors[4] + offset);
#else
  hn::StoreU(parts, D(), actors[0] + offset);
#endif
}

// Turns `count` rows of each actor's pose, whose lanes are joints, into rows whose lanes are
// actors.
HWY_INLINE void Gather(const float* const* actors, int first_row, int count, Row* out) {
  for (int row = 0; row < count; ++row) {
    for (int joint = 0; joint < kRowLanes; joint += 4) {
      const size_t offset = (first_row + row) * kRowLanes + joint;
      const Quats four = Transpose({LoadParts(actors, offset), LoadParts(actors + 1, offset),
                                    LoadParts(actors + 2, offset), LoadParts(actors + 3, offset)});
      Row* to = out + joint * kMatrixRows + row;
      Store(four.x, to[0], 0);
      Store(four.y, to[kMatrixRows], 0);
      Store(four.z, to[2 * kMatrixRows], 0);
      Store(four.w, to[3 * kMatrixRows], 0);
    }
  }
}

HWY_INLINE void Scatter(const Quats& floats, float* const* actors, size_t offset) {
  const Quats four = Transpose(floats);
  StoreParts(four.x, actors, offset);
  StoreParts(four.y, actors + 1, offset);
  StoreParts(four.z, actors + 2, offset);
  StoreParts(four.w, actors + 3, offset);
}

// Up to kWidth actors. A joint's twelve scratch rows hold first its local transform, then its
// matrix.
void ToModelTogether(const Skeleton& skeleton, std::span<LocalPose> poses,
                     std::span<Affine* const> models, Row* scratch) {
  const PoseLayout layout = skeleton.layout();
  const bool scaled = std::ranges::any_of(poses, &LocalPose::scaled);
  const float* in[kWidth];
  float* out[kWidth];
  for (size_t lane = 0; lane < kWidth; ++lane) {
    const size_t actor = std::min(lane, poses.size() - 1);  // Spare lanes repeat the last.
    if (scaled) MakeScaled(skeleton, poses[actor]);
    in[lane] = poses[actor].rows->data();
    out[lane] = reinterpret_cast<float*>(models[actor]);
  }

  for (int group = 0; group < layout.groups(); ++group) {
    Row* rows = scratch + group * kRowLanes * kMatrixRows;
    Gather(in, layout.first_row(layout.translation_block(group)), kLinearRows, rows);
    Gather(in, group * kRotationRows, kRotationRows, rows + 3);
    if (scaled) Gather(in, layout.first_row(layout.scale_block(group)), kLinearRows, rows + 7);
  }

  const int* parents = skeleton.parents().data();
  size_t fetched = 0;
  for (const int joint : skeleton.order()) {
    // A crowd's matrices do not fit the cache, so their memory is fetched while there is other
    // work.
    for (float* actor : out) __builtin_prefetch(actor + fetched, 1);
    fetched += kMatrixRows;

    Row* rows = scratch + joint * kMatrixRows;
    Matrices m = ComposeRows(rows, rows + 3, scaled ? rows + 7 : nullptr, 0);
    if (parents[joint] != kNoJoint) m = LoadMatrices(scratch + parents[joint] * kMatrixRows) * m;
    StoreMatrices(m, rows, 0);
  }

  for (int row = 0; row < layout.joints() * kMatrixRows; row += 4) {
    Scatter(LoadQuats(scratch + row, 0), out, row);
  }
}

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

}  // namespace

void ToModel(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models,
             Row* scratch) {
  for (size_t first = 0; first < poses.size(); first += kWidth) {
    const size_t count = std::min<size_t>(kWidth, poses.size() - first);
    if (count > kWidth / 2) {
      ToModelTogether(skeleton, poses.subspan(first, count), models.subspan(first, count), scratch);
      continue;
    }
    for (size_t i = first; i < first + count; ++i)
      ToModelAlone(skeleton, poses[i], models[i], scratch);
  }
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
