#include "engine/graph/playhead.h"

namespace posed {

Playhead::Playhead(std::shared_ptr<const Animation> animation, Loop loop, bool backwards,
                   std::optional<Time> start)
    : animation_(std::move(animation)), loop_(loop) {
  const bool from_end = loop == Loop::kOnce && backwards;
  Seek(start.value_or(from_end ? animation_->timeline().period() : Time::zero()));
}

bool Playhead::Finished(bool backwards) const {
  return loop_ == Loop::kOnce &&
         moment_.offset == (backwards ? Time::zero() : animation_->timeline().period());
}

void Playhead::Seek(Time playback) {
  moment_ = animation_->timeline().Locate(playback, loop_);
  carry_ = 0;
}

void Playhead::Hash(Hasher& hasher) const {
  hasher.Add(animation_->hash()).Add(moment_).Add(carry_).Add(loop_).Add(started_);
}

}  // namespace posed
