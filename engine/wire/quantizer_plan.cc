#include "engine/wire/quantizer_plan.h"

#include "engine/wire/codes.h"

namespace posed::wire {
namespace {

// What floats may lose, in the check and the decoder together, as a fraction of a length. It grows
// with depth and not its square root, since the joints of a rope may all round the same way.
constexpr float kRounding = 1e-6F;
constexpr float kRoundingPerJoint = 1e-7F;
// Quaternions also drift from unit length, so they are not used for deep rigs.
constexpr float kRigidRoundingPerJoint = 4e-7F;
constexpr int kDeepestRigid = 48;
// The rest of the error is left for the rounding of the check itself.
constexpr double kUsable = 0.99;

}  // namespace

QuantizerPlan::QuantizerPlan(const Skeleton& skeleton, std::span<const Slot> slots,
                             std::span<const float> probe_radii, double error)
    : limit(static_cast<float>(error * kUsable)), groups(GroupsOf(slots.size())) {
  for (size_t i = 0; i < groups.size() * kRowLanes; ++i) {
    const Slot slot = i < slots.size() ? slots[i] : Slot{.rotation_step = 1, .translation_step = 1};
    Group& group = groups[i / kRowLanes];
    const size_t lane = i % kRowLanes;
    for (int c = 0; c < 3; ++c) group.translation[c][lane] = slot.rest.translation[c];
    const Quat rotation(glm::normalize(DQuat(slot.rest.rotation)));
    can_be_rigid &= slot.rest.scale.x > 0 && slot.rest.scale == Vec3(slot.rest.scale.x);
    for (int c = 0; c < 4; ++c) group.rotation[c][lane] = rotation[c];
    for (int c = 0; c < 3; ++c) group.scale[c][lane] = slot.rest.scale[c];
    group.rotation_step[lane] = slot.rotation_step;
    group.translation_step[lane] = slot.translation_step;
  }

  struct Place {
    int state = 0;
    int lane = 0;
    int depth = 0;
  };
  std::vector<Place> places(skeleton.joints().size() + 1);  // By joint plus one.
  for (size_t i = 0; i < slots.size(); ++i) {
    const int joint = slots[i].joint;
    const Place parent = places[skeleton.parents()[joint] + 1];
    if (waves.empty() || waves.back().count == kRowLanes || waves.back().parent != parent.state) {
      waves.push_back({.parent = parent.state,
                       .first = static_cast<int>(i),
                       .rounding = kRounding + kRoundingPerJoint * static_cast<float>(parent.depth),
                       .rigid_rounding =
                           kRounding + kRigidRoundingPerJoint * static_cast<float>(parent.depth)});
    }
    can_be_rigid &= parent.depth < kDeepestRigid;
    Wave& wave = waves.back();
    const int lane = wave.count++;
    wave.parent_lane[lane] = parent.lane;
    wave.probe_radius[lane] = probe_radii[joint];
    const Vec3 rest = slots[i].rest.translation;
    wave.rest_span[lane] = std::abs(rest.x) + std::abs(rest.y) + std::abs(rest.z);
    places[joint + 1] = {static_cast<int>(waves.size()), lane, parent.depth + 1};
  }
}

}  // namespace posed::wire
