#include "engine/pose/evaluator.h"

#include <algorithm>
#include <array>

#include "engine/core/prefetch.h"
#include "engine/pose/steps.h"

namespace posed {
namespace {

using kernels::kBatch;
using kernels::LocalPose;

void WriteLocal(const Skeleton& skeleton, const LocalPose& pose, const PoseOutput& output) {
  const PoseLayout& layout = skeleton.layout();
  const std::span<const Row> rows(pose.rows, layout.rows());
  if (!output.local.empty()) kernels::ToLocal(layout, pose, output.local.data());
  for (int curve = 0; curve < static_cast<int>(output.curves.size()); ++curve) {
    output.curves[curve] = layout.GetCurve(rows, curve);
  }
}

void Grow(std::vector<Row>& rows, size_t count) {
  if (rows.size() < count) rows.resize(count);
}

}  // namespace

void Evaluator::Evaluate(std::span<const Recipe> recipes, std::span<const PoseOutput> outputs) {
  for (size_t first = 0, count = 0; first < recipes.size(); first += count) {
    count = 1;
    while (count < kBatch && first + count < recipes.size() &&
           recipes[first + count].skeleton == recipes[first].skeleton) {
      ++count;
    }
    EvaluateBatch(recipes.subspan(first, count), outputs.subspan(first, count));
  }
}

void Evaluator::EvaluateBatch(std::span<const Recipe> recipes,
                              std::span<const PoseOutput> outputs) {
  const Skeleton& skeleton = *recipes.front().skeleton;
  const size_t rows = skeleton.layout().rows();
  Grow(poses_, (recipes.size() + kMaxStackDepth - 1) * rows);
  Grow(scratch_, kernels::ScratchRows(skeleton.layout()));

  std::array<LocalPose, kBatch> poses;
  bool adjusted = false;
  for (size_t i = 0; i < recipes.size(); ++i) {
    // A crowd's matrices do not fit the cache, so they are fetched while there is other work.
    if (recipes.size() > 1) Prefetch<Affine>(outputs[i].model);
    poses[i] = RunSteps(recipes[i], &poses_[i * rows]);
    adjusted |= !recipes[i].adjustments.empty();
  }
  if (adjusted) RunAdjustments(recipes, poses);

  std::array<Affine*, kBatch> models{};
  size_t count = 0;
  for (size_t i = 0; i < recipes.size(); ++i) {
    WriteLocal(skeleton, poses[i], outputs[i]);
    if (outputs[i].model.empty()) continue;
    poses[count] = poses[i];
    models[count++] = outputs[i].model.data();
  }
  kernels::ToModel(skeleton, std::span(poses).first(count), std::span(models).first(count),
                   scratch_.data());
}

Pose Evaluate(const Recipe& recipe) {
  const Skeleton& skeleton = *recipe.skeleton;
  Pose pose{std::vector<Transform>(skeleton.joint_count()),
            std::vector<Affine>(skeleton.joint_count()),
            std::vector<float>(skeleton.curve_count())};
  Evaluator().Evaluate(recipe, {pose.local, pose.model, pose.curves});
  return pose;
}

Pose SamplePose(const Skeleton& skeleton, const BakedClip& clip, Time time) {
  RecipeBook book;
  book.AddAlone(skeleton, clip, time);
  return Evaluate(book[0]);
}

FrozenPose Freeze(const Skeleton& skeleton, const Pose& pose) {
  FrozenPose frozen{{skeleton.rest_rows().begin(), skeleton.rest_rows().end()}};
  const PoseLayout& layout = skeleton.layout();
  for (int i = 0; i < layout.joints(); ++i) layout.Set(frozen.rows, i, pose.local[i]);
  for (int i = 0; i < layout.curves(); ++i) layout.SetCurve(frozen.rows, i, pose.curves[i]);
  frozen.scaled = skeleton.rest_is_scaled() || std::ranges::any_of(pose.local, [](auto& local) {
                    return local.scale != Vec3(1);
                  });
  return frozen;
}

}  // namespace posed
