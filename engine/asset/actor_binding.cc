#include "engine/asset/actor_binding.h"

#include "engine/asset/target_matching.h"

namespace posed {

Result<Binding> BindToActor(const Skeleton& skeleton, std::shared_ptr<const Clip> clip) {
  std::vector<Mapping> mappings = POSED_TRY(MatchTargets(skeleton, *clip));
  const auto shared = skeleton.shared_from_this();
  std::vector<Destination> destinations = {
      {Destination::Kind::kPose, shared},
      {Destination::Kind::kOwnTransform, shared},
      {Destination::Kind::kComponents, shared, std::move(mappings)}};
  for (const Mapping& mapping : destinations[kToComponents].mappings) {
    destinations[mapping.element == kActorNode ? kToOwnTransform : kToPose].mappings.push_back(
        mapping);
  }
  return Binding::Compile(std::move(clip), std::move(destinations));
}

PoseTracks TracksOfPose(const Binding& binding) {
  const Skeleton& skeleton = *binding.destinations()[kToPose].skeleton;
  PoseTracks tracks;
  tracks.joints.resize(skeleton.joint_count());
  tracks.curves.resize(skeleton.curve_count());
  for (const auto& [track, channel, slot, count] : binding.writes(kToPose)) {
    if (channel == Channel::kTranslation) tracks.joints[slot].translation = track;
    if (channel == Channel::kRotation) tracks.joints[slot].rotation = track;
    if (channel == Channel::kScale) tracks.joints[slot].scale = track;
    for (int i = 0; channel == Channel::kCurves && i < count; ++i)
      tracks.curves[slot + i] = {track, i};
  }
  return tracks;
}

}  // namespace posed
