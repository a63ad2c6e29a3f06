#include "engine/asset/binding.h"

#include <algorithm>

namespace posed {

PoseBinding BindPose(const Skeleton& skeleton, const Clip& clip) {
  PoseBinding binding;
  binding.joints.resize(skeleton.joint_count());
  binding.curves.resize(skeleton.curve_count());
  for (const Track& track : clip.tracks) {
    std::optional<int> joint = skeleton.FindPath(track.target.path);
    if (!joint) joint = skeleton.FindUniqueName(track.target.name);
    if (!joint || track.times.empty()) continue;
    PoseBinding::JointTracks& tracks = binding.joints[*joint];
    switch (track.channel) {
      case Channel::kTranslation:
        tracks.translation = &track;
        break;
      case Channel::kRotation:
        tracks.rotation = &track;
        break;
      case Channel::kScale:
        tracks.scale = &track;
        break;
      case Channel::kField:
        break;
      case Channel::kCurves:
        const Skeleton::CurveRange range = skeleton.curves_of(*joint);
        for (int i = 0; i < std::min(range.count, track.width); ++i) {
          binding.curves[range.first + i] = {&track, i};
        }
        break;
    }
  }
  return binding;
}

}  // namespace posed
