#include "engine/graph/playhead.h"

#include <cmath>

namespace posed {

Playhead::Playhead(std::shared_ptr<const Animation> animation, Handle handle, Loop loop,
                   bool backwards, std::optional<Time> start)
    : animation_(std::move(animation)), handle_(handle), loop_(loop) {
  const bool from_end = loop == Loop::kOnce && backwards;
  moment_ = animation_->timeline().Locate(start.value_or(from_end ? period() : Time::zero()), loop);
}

bool Playhead::Finished(bool backwards) const {
  return loop_ == Loop::kOnce && moment_.offset == (backwards ? Time::zero() : period());
}

Moment Playhead::InPhaseWith(const Playhead& other) const {
  const double phase = static_cast<double>(other.moment_.offset.count()) /
                       static_cast<double>(other.period().count());
  return {other.moment_.pass, Time(std::llround(phase * static_cast<double>(period().count())))};
}

void Playhead::PlayTo(Moment to, bool backwards, Presence presence, Effects& effects) {
  const Animation& animation = *animation_;
  const Passage passage{moment_, to, to == moment_ ? backwards : to < moment_, fresh_};
  const bool counts = Weight(presence.weight) != Weight();
  // Most ticks of most clips have nothing to tell.
  const bool uneventful = cursor_.heard() && animation.events().edges().empty() &&
                          to.pass == moment_.pass && to.offset > Time::zero() &&
                          to.offset < period();
  if (!counts || !presence.heard) {
    Silence(presence.weight, effects.events);
  } else if (!uneventful) {
    cursor_.Play(passage, AsSpeaker(presence.weight, effects.events));
  }
  fresh_ &= to == moment_ && !cursor_.heard();
  moment_ = to;
  started_ = true;
  if (!counts) return;

  if (effects.wants_root_motion && animation.root_track() != nullptr) {
    effects.AddMotion(animation.root_track()->Delta(animation.timeline(), passage.from, to, loop_),
                      animation.root_channels(), presence.weight);
  }
  if (animation.writes_state()) effects.writers.push_back({&animation, time(), presence.weight});
}

void Playhead::Seek(Time playback, float weight, Events& events) {
  Seek(animation_->timeline().Locate(playback, loop_), weight, events);
}

void Playhead::Seek(Moment to, float weight, Events& events) {
  const Time before = time();
  moment_ = to;
  carry_ = 0;
  cursor_.Jump(before, time(), AsSpeaker(weight, events));
}

void Playhead::Silence(float weight, Events& events) {
  if (cursor_.heard()) cursor_.Silence(time(), AsSpeaker(weight, events));
}

void Playhead::Hash(Hasher& hasher) const {
  hasher.Add(animation_->hash())
      .Add(moment_)
      .Add(carry_)
      .Add(handle_)
      .Add(loop_)
      .Add(started_)
      .Add(fresh_);
  cursor_.Hash(hasher);
}

}  // namespace posed
