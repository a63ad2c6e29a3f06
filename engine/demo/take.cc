#include "engine/demo/take.h"

#include <vector>

namespace posed::demo {
namespace {

std::vector<LocalPose> Perform(const Take& take) {
  std::vector<LocalPose> poses;
  poses.reserve(take.frames + 1);
  for (int frame = 0; frame <= take.frames; ++frame) {
    Controls controls;
    for (const Side side : kSides) controls.feet[side] = FootAt(take.footwork[side], frame);
    take.perform(frame, controls);
    poses.push_back(Solve(controls));
  }
  if (take.loops) {
    // The two ends differ by rounding alone. Close the loop to the bit.
    LocalPose closing = poses.front();
    closing.root_translation = poses.back().root_translation;
    closing.rotations[kRootJoint] = poses.back().rotations[kRootJoint];
    poses.back() = closing;
  }
  return poses;
}

}  // namespace

Clip Record(const Take& take, const Skeleton& skeleton) {
  const std::vector<LocalPose> poses = Perform(take);
  Clip clip{take.name, skeleton.name(), take.frames / kFrameRate, kFrameRate};
  const auto record = [&](int joint, Channel channel, auto read) {
    Track& track = clip.tracks.emplace_back(MakeTrack(TargetOf(skeleton, joint), channel));
    for (int frame = 0; frame <= take.frames; ++frame) {
      AppendKey(track, frame / kFrameRate, std::invoke(read, poses[frame]));
    }
  };
  record(kRootJoint, Channel::kTranslation, &LocalPose::root_translation);
  record(kHipsJoint, Channel::kTranslation, &LocalPose::hips_translation);
  for (int joint = 0; joint < kJointCount; ++joint) {
    record(joint, Channel::kRotation,
           [joint](const LocalPose& pose) { return pose.rotations[joint]; });
  }
  return clip;
}

}  // namespace posed::demo
