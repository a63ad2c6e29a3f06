#include "engine/asset/animation.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/bake.h"
#include "engine/core/text.h"

namespace posed {

Result<std::shared_ptr<const Animation>> Animation::Create(const Skeleton& skeleton, Clip clip) {
  POSED_TRY(Validate(clip));
  const std::string place = "clip " + Quoted(clip.name);
  return Within(place, Build(skeleton, std::make_shared<const Clip>(std::move(clip))));
}

Result<std::shared_ptr<const Animation>> Animation::Build(const Skeleton& skeleton,
                                                          std::shared_ptr<const Clip> clip) {
  Binding bound = POSED_TRY(BindToActor(skeleton, std::move(clip)));
  std::shared_ptr<Animation> made(new Animation(std::move(bound)));
  const Binding& binding = made->binding_;
  const Clip& source = binding.clip();
  made->hash_ = ContentHash(source);
  made->timeline_ = Timeline(source.duration, source.frame_rate);
  if (source.frame_rate == 0 && std::ranges::any_of(source.events, [](const ClipEvent& e) {
        return e.end.value_or(e.time) > 0;
      })) {
    return Invalid("a frame rate of 0 holds the first pose, so its later events could never come");
  }
  made->events_ = POSED_TRY(EventTrack::Create(source, made->timeline_.period()));
  made->writes_state_ =
      !binding.writes(kToOwnTransform).empty() || !binding.writes(kToComponents).empty();

  PoseTracks tracks = TracksOfPose(binding);
  made->root_ = POSED_TRY(ExtractRoot(skeleton, source, tracks));
  made->baked_ = Bake(skeleton, source, tracks);
  made->baked_.self = std::shared_ptr<const BakedClip>(made, &made->baked_);
  if (std::isinf(made->baked_.error))
    return Invalid("its scales multiply to more than a float holds");
  if (made->root_ && made->root_->remainder) {
    const RootExtraction::Remainder& remainder = *made->root_->remainder;
    PoseTracks::JointTracks& joint = tracks.joints[remainder.joint];
    if (made->root_->driven.translation) joint.translation = &remainder.translation;
    if (made->root_->driven.yaw) joint.rotation = &remainder.rotation;
    made->in_place_ = Bake(skeleton, source, tracks);
    made->in_place_->self = std::shared_ptr<const BakedClip>(made, &*made->in_place_);
  }
  return made;
}

bool Animation::has_curves() const {
  return std::ranges::any_of(source().tracks,
                             [](const Track& track) { return track.channel == Channel::kCurves; });
}

}  // namespace posed
