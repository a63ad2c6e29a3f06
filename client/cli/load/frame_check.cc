#include "client/cli/load/frame_check.h"

#include <algorithm>
#include <cmath>

#include "posed/client/pose.h"

namespace posed::cli {
namespace {

constexpr float kSquaredLengthTolerance = 1e-3F;

bool AllFinite(const google::protobuf::RepeatedField<float>& numbers) {
  return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

Status CheckPose(const v1::Pose& pose, const v1::Skeleton& skeleton) {
  if (pose.local_size() != skeleton.joints_size() * client::kLocalNumbers ||
      pose.curves_size() != skeleton.curves_size()) {
    return Invalid("{} numbers and {} curves came for {} joints and {} curves", pose.local_size(),
                   pose.curves_size(), skeleton.joints_size(), skeleton.curves_size());
  }
  if (!AllFinite(pose.local()) || !AllFinite(pose.curves())) {
    return Invalid("a number is not finite");
  }
  for (int joint = 0; joint < skeleton.joints_size(); ++joint) {
    const float* q = pose.local().data() + joint * client::kLocalNumbers + 3;
    const float squared = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    if (std::abs(squared - 1) > kSquaredLengthTolerance) {
      return Invalid("the rotation of joint {} has length {}", joint, std::sqrt(squared));
    }
  }
  return {};
}

}  // namespace

Status CheckFrame(const client::WatchFrame& frame, uint32_t actors, const v1::Skeleton& skeleton) {
  if (frame.actors_size() != int64_t{actors}) {
    return Invalid("tick {} has {} actors, and not {}", frame.tick(), frame.actors_size(), actors);
  }
  for (uint64_t id = 1; const v1::ActorFrame& entry : frame.actors()) {
    if (entry.actor().id() != id) return Invalid("tick {} lacks actor {}", frame.tick(), id);
    if (const Status pose = CheckPose(entry.pose(), skeleton); !pose) {
      return Invalid("tick {}, actor {}: {}", frame.tick(), id, pose.error().message);
    }
    ++id;
  }
  return {};
}

}  // namespace posed::cli
