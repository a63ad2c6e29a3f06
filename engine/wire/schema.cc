#include "engine/wire/schema.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/wire/actor_state.h"
#include "engine/wire/codes.h"
#include "engine/wire/quantizer_plan.h"

namespace posed::wire {
namespace {

constexpr int kMaxScaleClass = 40;

// Steps, as fractions of the error. They are chosen for few bytes and promise nothing: the bound is
// kept by the quantizer, which checks each pose. Rounding errors point every way, so the steps of a
// chain shrink only with the square root of its length.
constexpr double kTurnShare = 2;
constexpr double kMoveShare = 0.4;
constexpr double kPositionShare = 0.4;
// Metres. Without it the last few joints of a chain would spend the whole error on their axes.
constexpr double kLeastReach = 0.08;

double PowerOfTwoBelow(double value) { return std::ldexp(1.0, std::ilogb(value)); }

double ClassScale(int scale_class) {
  return std::ldexp(scale_class % 2 != 0 ? std::sqrt(2.0) : 1.0, scale_class >> 1);
}

Status Check(const Skeleton& skeleton, const SchemaOptions& options) {
  if (!(options.error >= SchemaOptions::kMinError && options.error <= SchemaOptions::kMaxError)) {
    return Invalid("an error of {} mm is outside {} to {} mm", options.error * 1000,
                   SchemaOptions::kMinError * 1000, SchemaOptions::kMaxError * 1000);
  }
  if (options.scale_class < -kMaxScaleClass || options.scale_class > kMaxScaleClass) {
    return Invalid("scale class {} is outside ±{}", options.scale_class, kMaxScaleClass);
  }
  POSED_TRY(CheckCount(options.asset.size(), "bytes of an asset's name", limits::kLabelBytes));
  const auto check_joint = [&](int joint) -> Status {
    if (joint >= 0 && joint < skeleton.joint_count()) return {};
    return Invalid("joint {} is not among the skeleton's {}", joint, skeleton.joint_count());
  };
  for (const int joint : options.joints) POSED_TRY(check_joint(joint));
  for (const Probe& probe : options.probes) {
    POSED_TRY(Within("a probe", check_joint(probe.joint)));
    if (!IsFinite(probe.point)) return Invalid("a probe on joint {} is not finite", probe.joint);
  }
  return {};
}

// The joints that are sent, breadth first. That keeps the quantizer's waves full, and puts fingers,
// which often hold still, at the end.
std::vector<int> SentJoints(const Skeleton& skeleton, std::span<const int> subset) {
  const std::span<const int> parents = skeleton.parents();
  std::vector<bool> sent(parents.size(), subset.empty());
  for (int joint : subset) {
    for (; joint != kNoJoint && !sent[joint]; joint = parents[joint]) sent[joint] = true;
  }
  std::vector<std::vector<int>> children(parents.size() + 1);
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    if (sent[joint]) children[parents[joint] + 1].push_back(joint);
  }
  std::vector<int> order = children[0];
  for (size_t i = 0; i < order.size(); ++i) {
    const std::vector<int>& next = children[order[i] + 1];
    order.insert(order.end(), next.begin(), next.end());
  }
  return order;
}

// A joint, or the actor, at rest.
struct Extent {
  double unit = 1;   // Metres in one unit of its own space.
  double reach = 0;  // Metres along the bones to the farthest point that it carries.
  int above = 0;     // Joints from the actor down to it.
  int below = 0;     // Joints on the longest chain under it.

  // In radians.
  double TurnStep(double error) const {
    const double step =
        kTurnShare * error / (std::sqrt(above + below + 1.0) * std::max(reach, kLeastReach));
    return std::clamp(step, 1e-7, 0.25);
  }
};

// By joint plus one, after the actor's own.
std::vector<Extent> Measure(const Skeleton& skeleton, std::span<const int> order, double scale,
                            std::span<const float> probe_radii) {
  std::vector<Extent> extents(skeleton.joints().size() + 1);
  extents[0].unit = scale;
  for (const int joint : order) {
    const Extent& parent = extents[skeleton.parents()[joint] + 1];
    const Affine& model = skeleton.rest_model()[joint];
    const double longest = std::max(
        {glm::length(DVec3(model.x)), glm::length(DVec3(model.y)), glm::length(DVec3(model.z))});
    Extent& extent = extents[joint + 1];
    // A joint that rests hidden is likely to be shown at its parent's size.
    extent.unit = longest > 1e-12 ? longest * scale : parent.unit;
    extent.reach = std::max(kAxisLength, probe_radii[joint] * extent.unit);
    extent.above = parent.above + 1;
  }
  for (size_t i = order.size(); i-- > 0;) {
    const int joint = order[i];
    const Extent& extent = extents[joint + 1];
    Extent& parent = extents[skeleton.parents()[joint] + 1];
    const double bone = glm::length(DVec3(skeleton.joints()[joint].rest.translation));
    parent.reach = std::max(parent.reach, bone * parent.unit + extent.reach);
    parent.below = std::max(parent.below, extent.below + 1);
  }
  return extents;
}

}  // namespace

int ScaleClass(float scale) {
  if (!(scale > 0)) return -kMaxScaleClass;
  const double square = static_cast<double>(scale) * scale;
  return std::clamp(std::ilogb(square * std::sqrt(2.0)), -kMaxScaleClass, kMaxScaleClass);
}

Schema::Schema() = default;
Schema::~Schema() = default;

Result<std::shared_ptr<const Schema>> Schema::Create(std::shared_ptr<const Skeleton> skeleton,
                                                     const SchemaOptions& options) {
  POSED_TRY(Check(*skeleton, options));
  const double error = options.error;
  std::vector<float> probe_radii(skeleton->joints().size());
  for (const Probe& probe : options.probes) {
    probe_radii[probe.joint] = std::max(probe_radii[probe.joint], glm::length(probe.point));
  }
  const std::vector<int> order = SentJoints(*skeleton, options.joints);
  const std::vector<Extent> extents =
      Measure(*skeleton, order, ClassScale(options.scale_class), probe_radii);

  std::shared_ptr<Schema> schema(new Schema());
  schema->asset_ = options.asset;
  schema->asset_version_ = options.asset_version;
  schema->error_ = error;
  schema->position_step_ = PowerOfTwoBelow(kPositionShare * error);
  schema->rotation_step_ = static_cast<float>(extents[0].TurnStep(error) / 4);
  schema->curve_step_ = PowerOfTwoBelow(std::min(error, 1.0 / 64));
  for (const int joint : order) {
    const Extent& extent = extents[joint + 1];
    const double turn = extent.TurnStep(error);
    const double move = kMoveShare * error / extents[skeleton->parents()[joint] + 1].unit;
    schema->slots_.push_back({.joint = joint,
                              .rotation_step = static_cast<float>(turn / 4),
                              .translation_step = static_cast<float>(std::clamp(move, 1e-18, 1e18)),
                              .scale_shift = std::max(0, 23 + std::ilogb(turn)),
                              .rest = skeleton->joints()[joint].rest});
  }
  schema->plan_ = std::make_unique<QuantizerPlan>(*skeleton, schema->slots_, probe_radii, error);
  schema->skeleton_ = std::move(skeleton);
  schema->MakeOrigin();
  schema->Define();
  return schema;
}

void Schema::MakeOrigin() {
  auto origin = std::make_unique<ActorState>();
  origin->codes.resize(CodeCount(slots_.size()));
  origin->curves.resize(skeleton_->curves().size());
  for (const Field& field : skeleton_->fields()) origin->fields.push_back(field.initial);
  origin_ = std::move(origin);
}

}  // namespace posed::wire
