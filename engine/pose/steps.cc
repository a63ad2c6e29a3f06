#include "engine/pose/steps.h"

#include <algorithm>
#include <array>

#include "engine/core/overloaded.h"

namespace posed {
namespace {

void ShiftRoots(const Skeleton& skeleton, Vec3 by, Row* rows) {
  const PoseLayout& layout = skeleton.layout();
  for (int joint = 0; joint < layout.joints(); ++joint) {
    if (skeleton.parents()[joint] != kNoJoint) continue;
    Row* translation = rows + layout.first_row(layout.translation_block(joint / kRowLanes));
    for (int axis = 0; axis < kLinearRows; ++axis) translation[axis][joint % kRowLanes] += by[axis];
  }
}

}  // namespace

kernels::LocalPose RunSteps(const Recipe& recipe, Row* rows) {
  const Skeleton& skeleton = *recipe.skeleton;
  std::span<const Sample> samples = recipe.samples;
  std::array<kernels::LocalPose, kMaxStackDepth> stack;
  int top = -1;
  const auto push = [&]() -> kernels::LocalPose& {
    ++top;
    stack[top].rows = rows + top * skeleton.layout().rows();
    return stack[top];
  };
  const Overloaded run{
      [&](const Mix& mix) {
        kernels::LocalPose& out = mix.base == Mix::Base::kTop ? stack[top] : push();
        kernels::MixSamples(skeleton, samples.first(mix.count), mix, out);
        samples = samples.subspan(mix.count);
      },
      [&](const Hold& hold) {
        std::ranges::copy(hold.pose->rows, push().rows);
        stack[top].scaled = hold.pose->scaled;
      },
      [&](const AddDifference& add) {
        --top;
        kernels::AddDifference(skeleton, stack[top + 1], add.reference, stack[top]);
      },
      [&](const BlendTowards& blend) {
        --top;
        kernels::BlendPoses(skeleton, stack[top + 1], blend.weight.value(), stack[top]);
      },
      [&](const Settle& settle) { kernels::AddGap(skeleton, settle, stack[top]); },
      [&](const Shift& shift) { ShiftRoots(skeleton, shift.by, stack[top].rows); },
  };
  for (const Step& step : recipe.steps) std::visit(run, step);
  if (recipe.steps.size() > 1 || !recipe.adjustments.empty())
    stack[0].moved = kernels::LocalPose::kAllGroups;
  return stack[0];
}

}  // namespace posed
