// Each block takes the cheapest encoding whose own error is within a tolerance. Errors add up down
// the hierarchy, so the whole pose is then measured, and the tolerance tightened until it passes.

#include "engine/asset/bake.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/block_encoder.h"
#include "engine/asset/knots.h"
#include "engine/asset/strain.h"

namespace posed {
namespace {

// Probes can miss the very peak of an error, and recipes round their times.
constexpr float kMargin = 0.85F;

// As fractions of the bound. At zero, whatever is not exact stays keyed.
constexpr float kTolerances[] = {0.7F, 0.35F, 0.18F, 0.09F, 0.02F, 0.002F, 0};

// Past this many joint poses, the whole pose is measured at a spread of its probe times. Each block
// is still measured at all of its own.
constexpr size_t kMeasuringBudget = 20'000'000;

float LongestAxis(const Affine& matrix) {
  return std::max({glm::length(matrix.x), glm::length(matrix.y), glm::length(matrix.z), 1e-6F});
}

FrameGrid MakeGrid(const Clip& clip) {
  if (Timeline(clip.duration, clip.frame_rate).period() == Time::zero()) return {};
  const double frames = clip.duration * clip.frame_rate;
  const double intervals = std::max(1.0, std::ceil(frames - 0.01));
  const bool ends_on_a_frame = intervals == 1 || intervals - frames < 0.01;
  return {clip.duration, ends_on_a_frame ? intervals / clip.duration : clip.frame_rate,
          static_cast<uint32_t>(intervals)};
}

// Judged from the rest pose. Where the clip proves that wrong, measuring the whole pose shows it.
std::vector<LaneReach> EstimateReach(const Skeleton& skeleton, float size) {
  const PoseLayout& layout = skeleton.layout();
  const std::span<const Affine> model = skeleton.rest_model();
  std::vector<LaneReach> reach(layout.blocks());
  std::vector<float> lever(layout.joints(), kProbeDistance * size);
  for (int i = layout.joints() - 1; i >= 0; --i) {
    const int joint = skeleton.order()[i];
    const int parent = skeleton.parents()[joint];
    const Affine above = parent == kNoJoint ? Affine{} : model[parent];
    if (parent != kNoJoint) {
      const float bone = glm::length(model[joint].origin - above.origin);
      lever[parent] = std::max(lever[parent], bone + lever[joint]);
    }
    const int group = joint / kRowLanes;
    const int lane = joint % kRowLanes;
    reach[PoseLayout::rotation_block(group)][lane] = lever[joint];
    for (int at = lane; at < kLinearRows * kRowLanes; at += kRowLanes) {
      reach[layout.translation_block(group)][at] = LongestAxis(above);
      reach[layout.scale_block(group)][at] =
          lever[joint] * LongestAxis(above) / LongestAxis(model[joint]);
    }
  }
  for (int block = layout.first_curve_block(); block < layout.blocks(); ++block) {
    reach[block].fill(kBakingBound * size / kCurveBound);
  }
  return reach;
}

// Puts whole poses together from the values of blocks. Additive ones go over the rest pose.
class Poser {
 public:
  Poser(const Skeleton& skeleton, bool additive)
      : skeleton_(skeleton),
        additive_(additive),
        local_(skeleton.joint_count()),
        model_(skeleton.joint_count()) {}

  template <typename ValuesOfBlock>
  std::span<const Affine> Pose(ValuesOfBlock values_of) {
    const PoseLayout& layout = skeleton_.layout();
    for (int group = 0; group < layout.groups(); ++group) {
      const BlockValues r = values_of(PoseLayout::rotation_block(group));
      const BlockValues t = values_of(layout.translation_block(group));
      const BlockValues s = values_of(layout.scale_block(group));
      for (int i = 0; i < std::min(kRowLanes, layout.joints() - group * kRowLanes); ++i) {
        const Transform& rest = skeleton_.joints()[group * kRowLanes + i].rest;
        Quat rotation = QuatXyzw(r[0][i], r[1][i], r[2][i], r[3][i]);
        if (additive_) rotation = rest.rotation * rotation;
        local_[group * kRowLanes + i] = {
            rest.translation + Vec3(t[0][i], t[1][i], t[2][i]),
            glm::dot(rotation, rotation) > 0 ? rotation : rest.rotation,
            rest.scale + Vec3(s[0][i], s[1][i], s[2][i])};
      }
    }
    skeleton_.ToModel(local_, model_);
    return model_;
  }

 private:
  const Skeleton& skeleton_;
  bool additive_;
  std::vector<Transform> local_;
  std::vector<Affine> model_;
};

// A clip that shrinks its rig, as one that applies a unit scale does, is held to the smaller size.
float SizeDuring(const Skeleton& skeleton, std::span<const BlockSource> sources, const Clip& clip) {
  Poser poser(skeleton, clip.additive);
  float largest = 0;
  for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const auto pose =
        poser.Pose([&](int block) { return sources[block].Sample(clip.duration * part); });
    largest = std::max(largest, RigSize(pose));
  }
  return std::min(largest, RigSize(skeleton.rest_model()));
}

float JointError(const Affine& want, const Affine& got, float size) {
  const Vec3 shift = got.origin - want.origin;
  const float along = kProbeDistance * size / LongestAxis(want);
  return std::max({glm::length(shift), glm::length(shift + (got.x - want.x) * along),
                   glm::length(shift + (got.y - want.y) * along),
                   glm::length(shift + (got.z - want.z) * along)});
}

float MeasurePose(const Skeleton& skeleton, std::span<const BlockEncoder> blocks, bool additive,
                  float size) {
  std::vector<double> knots;
  for (const BlockEncoder& block : blocks) {
    const std::vector<double> own = block.Knots();
    knots.insert(knots.end(), own.begin(), own.end());
  }
  MergeTimes(knots);
  const std::vector<double> probes = ProbeTimes(knots);
  // An odd stride still lands on every quarter.
  const size_t stride = probes.size() * skeleton.joints().size() / kMeasuringBudget | 1;

  Poser source(skeleton, additive);
  Poser baked(skeleton, additive);
  float worst = 0;
  for (size_t i = 0; i < probes.size(); i += stride) {
    const auto want = source.Pose([&](int b) { return blocks[b].source().Sample(probes[i]); });
    const auto got = baked.Pose([&](int b) { return blocks[b].Decode(probes[i]); });
    for (size_t joint = 0; joint < want.size(); ++joint) {
      if (!IsFinite(want[joint])) return INFINITY;
      worst = std::max(worst, JointError(want[joint], got[joint], size));
    }
  }
  return worst;
}

}  // namespace

BakedClip Bake(const Skeleton& skeleton, const Clip& clip, const PoseTracks& tracks) {
  BakedClip baked;
  baked.grid = MakeGrid(clip);
  baked.additive = clip.additive;
  const std::vector<BlockSource> sources = SplitIntoBlocks(skeleton, tracks, clip.additive);
  const float size = SizeDuring(skeleton, sources, clip);
  const float bound = kMargin * kBakingBound * size;
  const std::vector<LaneReach> reach = EstimateReach(skeleton, size);

  std::vector<BlockEncoder> blocks;
  blocks.reserve(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) blocks.emplace_back(sources[i], reach[i], baked.grid);

  bool measured = false;
  for (const float tolerance : kTolerances) {
    for (BlockEncoder& block : blocks) measured &= !block.Tighten(tolerance * bound);
    if (!measured) baked.error = MeasurePose(skeleton, blocks, clip.additive, size);
    measured = true;
    if (baked.error <= bound || std::isinf(baked.error)) break;
  }

  for (const BlockEncoder& block : blocks) block.AppendTo(baked);
  baked.layout = skeleton.layout();
  Seal(baked);
  baked.name = clip.name;
  baked.strain = StrainGauge(skeleton).Measure(baked);
  baked.floats.shrink_to_fit();
  baked.shorts.shrink_to_fit();
  return baked;
}

}  // namespace posed
