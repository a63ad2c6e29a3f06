// The vector kernels behind the evaluator. Every target does the same exactly rounded operations on
// each joint in the same order, so all give the same bits: no fused multiply-add, no estimate, and
// no decision that depends on how many lanes a vector has.

#pragma once

#include <span>

#include "engine/asset/skeleton.h"
#include "engine/pose/recipe.h"

namespace posed::kernels {

// A local pose, in the skeleton's layout. Its rotations may have any length but zero.
struct LocalPose {
  static constexpr uint64_t kAllGroups = ~uint64_t{0};
  static uint64_t BitOf(int group) { return uint64_t{1} << (group % 64); }

  Row* rows = nullptr;
  bool scaled = false;  // If not, every scale is 1, and the rows of scales are not filled in.
  uint64_t moved = kAllGroups;  // A group whose bit is clear has its translations at rest.
};

// Samples and blends in one pass. See Mix.
void MixSamples(const Skeleton& skeleton, std::span<const Sample> samples, const Mix& mix,
                LocalPose& out);

// A difference that is not `scaled` changes no scale.
void AddDifference(const Skeleton& skeleton, const LocalPose& difference,
                   const FrozenPose* reference, LocalPose& pose);

// Moves `pose` towards `other`.
void BlendPoses(const Skeleton& skeleton, LocalPose& other, float weight, LocalPose& pose);

// The three poses of a MovingPose, with their scales filled in.
struct MovingRows {
  const Row* now;
  const Row* from;
  const Row* to;
};

// Fills `gap` as Gap lays it out, for as many of the first blocks as it has room for. A linear
// velocity past `fastest_move` counts as none.
void MeasureGap(const PoseLayout& layout, const MovingRows& before, const MovingRows& after,
                float fastest_move, std::span<Row> gap);

// `turns` holds the rotations from one pose to the other a moment ago, or zeros, and gets the
// present ones with the signs that continue them. False once any is close to half a turn, or past.
bool FollowTurns(const Row* one, const Row* other, std::span<Row> turns);

void AddGap(const Skeleton& skeleton, const Settle& settle, LocalPose& pose);

// One actor's IK chain.
struct Reaching {
  const Reach* reach = nullptr;
  LocalPose pose;
};

// All have the same chain. An actor gets the same bits alone as in company.
void SolveReaches(const Skeleton& skeleton, std::span<const Reaching> actors);

// Fills in the scales of a pose that had none.
void MakeScaled(const Skeleton& skeleton, LocalPose& pose);

// Writes every joint, with a rotation of length 1.
void ToLocal(const PoseLayout& layout, const LocalPose& pose, Transform* local);

// How many poses ToModel is best given at once.
inline constexpr int kBatch = 16;

// Rows of scratch memory that ToModel needs.
inline int ScratchRows(const PoseLayout& layout) { return layout.groups() * kBatch * 12 + 1; }

// Local to model space for up to kBatch poses of one skeleton. A pose gives the same bits alone as
// in company.
void ToModel(const Skeleton& skeleton, std::span<LocalPose> poses, std::span<Affine* const> models,
             Row* scratch);

}  // namespace posed::kernels
