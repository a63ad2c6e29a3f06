#pragma once

#include <span>
#include <vector>

#include "engine/asset/skeleton.h"
#include "engine/pose/recipe.h"

namespace posed {

// Where a pose is to go. Each span is empty, or has room for every joint or curve of the skeleton.
struct PoseOutput {
  std::span<Transform> local{};
  std::span<Affine> model{};
  std::span<float> curves{};
};

// Turns recipes into poses. A pose depends on nothing but its recipe and the assets: an evaluator
// holds only scratch memory, which it stops allocating once it has seen its largest skeleton. Use
// one for each thread.
class Evaluator {
 public:
  void Evaluate(const Recipe& recipe, const PoseOutput& output) {
    Evaluate({&recipe, 1}, {&output, 1});
  }

  // Faster than one at a time where neighbours share a skeleton.
  void Evaluate(std::span<const Recipe> recipes, std::span<const PoseOutput> outputs);

 private:
  void EvaluateBatch(std::span<const Recipe> recipes, std::span<const PoseOutput> outputs);

  std::vector<Row> poses_;
  std::vector<Row> scratch_;
};

// A pose that owns its memory, for callers that want just one.
struct Pose {
  std::vector<Transform> local;
  std::vector<Affine> model;
  std::vector<float> curves;

  bool operator==(const Pose&) const = default;
};

Pose Evaluate(const Recipe& recipe);

// One clip at full weight, over the rest pose if it is additive. `time` is from 0 to its period.
Pose SamplePose(const Skeleton& skeleton, const BakedClip& clip, Time time);

// From the local transforms and the curves.
FrozenPose Freeze(const Skeleton& skeleton, const Pose& pose);

}  // namespace posed
