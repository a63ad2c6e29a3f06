#include "engine/asset/animation.h"

#include <algorithm>

#include "engine/asset/bake.h"

namespace posed {

Result<std::shared_ptr<const Animation>> Animation::Create(const Skeleton& skeleton, Clip clip) {
  POSED_TRY(Validate(clip));
  std::shared_ptr<Animation> animation(new Animation());
  animation->timeline_ = Timeline(clip.duration, clip.frame_rate);
  animation->hash_ = ContentHash(clip);
  animation->baked_ = Bake(skeleton, std::make_shared<const Clip>(std::move(clip)));
  return animation;
}

bool Animation::has_curves() const {
  return std::ranges::any_of(source().tracks,
                             [](const Track& track) { return track.channel == Channel::kCurves; });
}

}  // namespace posed
