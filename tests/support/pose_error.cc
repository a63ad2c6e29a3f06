#include "tests/support/pose_error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace posed::wire {
namespace {

struct Placed {
  std::array<DVec3, 3> axes{DVec3(kAxisX), DVec3(kAxisY), DVec3(kAxisZ)};
  DVec3 origin{0};

  DVec3 Direction(DVec3 v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  DVec3 Point(DVec3 p) const { return origin + Direction(p); }

  Placed Child(DVec3 translation, Quat rotation, Vec3 scale) const {
    const DQuat turn = glm::normalize(DQuat(rotation));
    Placed child;
    for (int c = 0; c < 3; ++c) child.axes[c] = Direction(turn * child.axes[c] * double{scale[c]});
    child.origin = Point(translation);
    return child;
  }
};

// By joint plus one. Measuring from `centre` keeps a far actor sharp.
std::vector<Placed> ToWorld(const Schema& schema, const PlacedPose& pose, DVec3 centre) {
  std::vector<Placed> world(pose.local.size() + 1);
  world[0] = Placed().Child(pose.root.position - centre, pose.root.rotation, Vec3(pose.root.scale));
  for (const Slot& slot : schema.slots()) {
    const Transform& local = pose.local[slot.joint];
    const Placed& parent = world[schema.skeleton().parents()[slot.joint] + 1];
    world[slot.joint + 1] = parent.Child(local.translation, local.rotation, local.scale);
  }
  return world;
}

}  // namespace

double PoseError(const Schema& schema, std::span<const Probe> probes, const PlacedPose& want,
                 const PlacedPose& got) {
  const std::vector<Placed> wanted = ToWorld(schema, want, want.root.position);
  const std::vector<Placed> gotten = ToWorld(schema, got, want.root.position);
  double worst = 0;
  const auto measure = [&](int joint, DVec3 point) {
    const double error =
        glm::length(gotten[joint + 1].Point(point) - wanted[joint + 1].Point(point));
    worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
  };
  for (const Slot& slot : schema.slots()) {
    measure(slot.joint, DVec3(0));
    for (int c = 0; c < 3; ++c) {
      const double length = glm::length(wanted[slot.joint + 1].axes[c]);
      if (length == 0) continue;
      DVec3 point(0);
      point[c] = kAxisLength / length;
      measure(slot.joint, point);
      measure(slot.joint, -point);
    }
  }
  // A joint that is not sent is the same in both.
  for (const Probe& probe : probes) measure(probe.joint, probe.point);
  return worst;
}

}  // namespace posed::wire
