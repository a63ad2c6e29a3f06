// Sampling and blending, fused: a block's sum stays in registers while every clip adds to it.

#include <algorithm>
#include <bit>

#include "engine/pose/kernels.h"
#include "engine/pose/mask.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pose/mix_kernel.cc"
#include <hwy/foreach_target.h>

#include "engine/pose/turns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posed::kernels::HWY_NAMESPACE {
namespace {

// Weights that were meant to sum to 1 can fall this far short once they are rounded.
constexpr float kWhole = 1 - 2 * Weight::kStep;

// A sample, with everything worked out that is the same for all of its blocks. Left uninitialized,
// since a mix uses few of the readers that it has room for.
struct Reader {
  struct Level {
    uint32_t frame;
    float fraction;
    SlerpShare before, after;
  };

  const BakedClip* clip;
  const Block* blocks;
  const Row* floats;
  const ShortRow* shorts;
  double seconds;
  float weight;
  Level levels[kLevels];
};

HWY_INLINE void Prepare(const Sample& sample, Reader& reader) {
  const BakedClip& clip = *sample.clip;
  reader.clip = &clip;
  reader.blocks = clip.blocks.data();
  reader.floats = clip.floats.data();
  reader.shorts = clip.shorts.data();
  reader.seconds = std::min(sample.time.seconds(), clip.grid.duration);
  reader.weight = sample.weight.value();
  for (int level = 0; level < clip.levels; ++level) {
    const auto [frame, t] = clip.grid.Locate(reader.seconds, level);
    reader.levels[level] = {frame, t, SlerpShare::At(1 - t, reader.weight),
                            SlerpShare::At(t, reader.weight)};
  }
}

// Out of line, so that the rare keyed block does not cost the common ones their registers.
HWY_NOINLINE BlockValues SampleKeyed(const Reader& reader, const Block& block) {
  return reader.clip->keyed[block.floats].Sample(reader.seconds);
}

template <typename AnyRow>
HWY_INLINE Turns SlerpFrames(const AnyRow* frames, const Reader::Level& at, int lane) {
  frames += at.frame * kRotationRows;
  const Turns a = LoadTurns(frames, lane);
  const Turns b = LoadTurns(frames + kRotationRows, lane);
  const Share dot = Agreement(a, b);
  return a * (ShareOf(at.before.fixed) + ShareOf(at.before.slope) * dot) +
         b * (ShareOf(at.after.fixed) + ShareOf(at.after.slope) * dot);
}

// Times the sample's weight.
HWY_INLINE Turns ReadRotations(const Reader& reader, const Block& block, int lane) {
  const Reader::Level& at = reader.levels[block.level];
  if (HWY_LIKELY(block.encoding == Encoding::kShorts)) {
    return SlerpFrames(reader.shorts + block.shorts, at, lane);
  }
  if (HWY_LIKELY(block.encoding == Encoding::kConstant)) {
    return LoadTurns(reader.floats + block.floats, lane) * ShareOf(reader.weight);
  }
  if (block.encoding == Encoding::kFloats)
    return SlerpFrames(reader.floats + block.floats, at, lane);
  if (block.encoding == Encoding::kNothing) return NoTurns();
  return LoadTurns(SampleKeyed(reader, block).data(), lane) * ShareOf(reader.weight);
}

template <typename AnyRow>
HWY_INLINE Vectors LerpFrames(const AnyRow* frames, const Reader::Level& at, int lane) {
  frames += at.frame * kLinearRows;
  const Vectors a = LoadVectors(frames, lane);
  return a + (LoadVectors(frames + kLinearRows, lane) - a) * Splat(at.fraction);
}

// The differences from rest, of a block that has any.
HWY_INLINE Vectors ReadLinear(const Reader& reader, const Block& block, int lane) {
  if (HWY_UNLIKELY(block.encoding == Encoding::kKeyed)) {
    return LoadVectors(SampleKeyed(reader, block).data(), lane);
  }
  const Reader::Level& at = reader.levels[block.level];
  const Row* floats = reader.floats + block.floats;
  if (block.encoding == Encoding::kConstant) return LoadVectors(floats, lane);
  if (block.encoding == Encoding::kFloats) return LerpFrames(floats, at, lane);
  return LoadVectors(floats, lane) + LoadVectors(floats + kLinearRows, lane) *
                                         LerpFrames(reader.shorts + block.shorts, at, lane);
}

// For each lane from bit `first` on, the total weight of the clips that drive it.
HWY_INLINE V DrivingWeight(std::span<const Reader> readers, int block, int first) {
  const hn::RebindToUnsigned<D> du;
  alignas(32) static constexpr uint32_t kBits[kRowLanes] = {1, 2, 4, 8, 16, 32, 64, 128};
  V total = Splat(0);
  for (const Reader& reader : readers) {
    const auto drives =
        hn::TestBit(hn::Set(du, reader.blocks[block].driven >> first), hn::Load(du, kBits));
    total = total + hn::IfThenElseZero(hn::RebindMask(D(), drives), Splat(reader.weight));
  }
  return total;
}

// In both of these, `under` takes the weight that is left, and may be `out`. `mask` is null for
// none.
HWY_INLINE void MixRotations(std::span<const Reader> readers, float total, int block,
                             const Row* mask, const Row* under, Row* out) {
  for (int lane = 0; lane < kRowLanes; lane += kWidth) {
    uint32_t driven_by_all = readers[0].blocks[block].driven;
    Turns sum = ReadRotations(readers[0], readers[0].blocks[block], lane);
    for (const Reader& reader : readers.subspan(1)) {
      driven_by_all &= reader.blocks[block].driven;
      sum = AddAgreeing(sum, ReadRotations(reader, reader.blocks[block], lane));
    }
    if (driven_by_all != 0xff || total < kWhole || mask != nullptr) {
      V taken = DrivingWeight(readers, block, lane);
      if (mask != nullptr) {
        sum = sum * ShareOf(Load(*mask, lane));
        taken = taken * Load(*mask, lane);
      }
      Share left = ShareOf(hn::Max(Splat(1) - taken, Splat(0)));
      const Turns base = LoadTurns(under, lane);
      if (under == out) left = left / hn::Sqrt(Agreement(base, base));
      sum = AddAgreeing(sum, base * left);
    }
    Store(sum, out, lane);
  }
}

HWY_INLINE void MixLinear(std::span<const Reader> readers, float total, int block, const Row* mask,
                          const Row* rest, const Row* under, Row* out) {
  const V zero = Splat(0);
  const V one = Splat(1);
  for (int lane = 0; lane < kRowLanes; lane += kWidth) {
    Vectors sum{zero, zero, zero};
    for (const Reader& reader : readers) {
      if (reader.blocks[block].encoding == Encoding::kNothing) continue;
      sum = sum + ReadLinear(reader, reader.blocks[block], lane) * Splat(reader.weight);
    }
    const Vectors origin = LoadVectors(rest, lane);
    const Vectors share = mask != nullptr ? LoadVectors(mask, lane) : Vectors{one, one, one};
    if (mask != nullptr) sum = sum * share;
    if (total > 2 - kWhole || under != rest) {
      const V x = share.x * DrivingWeight(readers, block, lane);
      const V y = share.y * DrivingWeight(readers, block, lane + kRowLanes);
      const V z = share.z * DrivingWeight(readers, block, lane + 2 * kRowLanes);
      const Vectors left{hn::Max(one - x, zero), hn::Max(one - y, zero), hn::Max(one - z, zero)};
      sum = Vectors{sum.x / hn::Max(x, one), sum.y / hn::Max(y, one), sum.z / hn::Max(z, one)} +
            (LoadVectors(under, lane) - origin) * left;
    }
    Store(origin + sum, out, lane);
  }
}

HWY_INLINE void CopyBlocks(const PoseLayout& layout, int first, int end, const Row* from, Row* to) {
  const int end_row = layout.first_row(end);
  for (int row = layout.first_row(first); row < end_row; ++row) {
    for (int lane = 0; lane < kRowLanes; lane += kWidth)
      Store(Load(from[row], lane), to[row], lane);
  }
}

// A template, so that a mix with no mask pays nothing for them.
template <bool kMasked>
HWY_INLINE void MixBlocks(const Skeleton& skeleton, std::span<const Sample> samples, const Mix& mix,
                          LocalPose& out) {
  const PoseLayout layout = skeleton.layout();
  const bool additive = mix.base == Mix::Base::kNoChange;
  const Row* rest = (additive ? skeleton.no_change_rows() : skeleton.rest_rows()).data();
  Row* rows = out.rows;
  const Row* under = mix.base == Mix::Base::kTop ? rows : rest;
  if (under == rest) out.scaled = !additive && skeleton.rest_is_scaled();
  out.moved = LocalPose::kAllGroups;
  if (samples.empty()) {
    if (under == rest) CopyBlocks(layout, 0, layout.blocks(), rest, rows);
    return;
  }

  Reader storage[Mix::kMaxSamples];
  const std::span<const Reader> readers(storage, samples.size());
  float total = 0;
  bool scaled = out.scaled;
  for (size_t i = 0; i < samples.size(); ++i) {
    Prepare(samples[i], storage[i]);
    total += storage[i].weight;
    scaled |= samples[i].clip->scaled;
  }

  const Row* mask = kMasked ? mix.mask->rows().data() : nullptr;
  for (int group = 0; group < layout.groups(); ++group) {
    const int row = group * kRotationRows;
    if (!kMasked || mix.mask->Reaches(group)) {
      MixRotations(readers, total, group, kMasked ? mask + row : nullptr, under + row, rows + row);
    } else if (under != rows) {
      CopyBlocks(layout, group, group + 1, under, rows);
    }
  }

  const auto mix_linear = [&](int block) HWY_ATTR {
    if (kMasked && !mix.mask->Reaches(block)) return;
    const int row = layout.first_row(block);
    MixLinear(readers, total, block, kMasked ? mask + row : nullptr, rest + row, under + row,
              rows + row);
  };
  const int scales = layout.scale_block(0);
  const int after_translations = scaled ? scales : layout.first_curve_block();
  if (under != rest) {
    if (scaled) MakeScaled(skeleton, out);
    for (int block = layout.translation_block(0); block < scales; ++block) mix_linear(block);
    for (int block = after_translations; block < layout.blocks(); ++block) mix_linear(block);
    return;
  }

  // Most linear blocks are at rest in every clip, and only need copying.
  out.scaled = scaled;
  if (!additive) out.moved = 0;
  CopyBlocks(layout, layout.translation_block(0), scales, rest, rows);
  CopyBlocks(layout, after_translations, layout.blocks(), rest, rows);
  for (int first = 0; first < layout.blocks(); first += 64) {
    uint64_t moving = 0;
    for (const Reader& reader : readers) moving |= reader.clip->moving[first / 64];
    for (; moving != 0; moving &= moving - 1) {
      const int block = first + std::countr_zero(moving);
      mix_linear(block);
      if (block < scales) out.moved |= LocalPose::BitOf(block - layout.translation_block(0));
    }
  }
}

}  // namespace

void MixSamples(const Skeleton& skeleton, std::span<const Sample> samples, const Mix& mix,
                LocalPose& out) {
  if (mix.mask != nullptr) {
    MixBlocks<true>(skeleton, samples, mix, out);
  } else {
    MixBlocks<false>(skeleton, samples, mix, out);
  }
}

}  // namespace posed::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posed::kernels {

HWY_EXPORT(MixSamples);

void MixSamples(const Skeleton& skeleton, std::span<const Sample> samples, const Mix& mix,
                LocalPose& out) {
  HWY_DYNAMIC_DISPATCH(MixSamples)(skeleton, samples, mix, out);
}

void MakeScaled(const Skeleton& skeleton, LocalPose& pose) {
  if (pose.scaled) return;
  const PoseLayout& layout = skeleton.layout();
  Row ones;
  ones.fill(1);
  std::fill(pose.rows + layout.first_row(layout.scale_block(0)),
            pose.rows + layout.first_row(layout.first_curve_block()), ones);
  pose.scaled = true;
}

}  // namespace posed::kernels
#endif
