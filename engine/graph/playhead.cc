#include "engine/graph/playhead.h"

namespace posed {

Playhead::Playhead(std::shared_ptr<const Animation> animation, Handle handle, Loop loop,
                   bool backwards, std::optional<Time> start)
    : animation_(std::move(animation)), handle_(handle), loop_(loop) {
  const bool from_end = loop == Loop::kOnce && backwards;
  moment_ = animation_->timeline().Locate(start.value_or(from_end ? period() : Time::zero()), loop);
}

Moment Playhead::InPhaseWith(const Playhead& other) const {
  const double phase = static_cast<double>(other.moment_.offset.count()) /
                       static_cast<double>(other.period().count());
  return {other.moment_.pass, animation_->timeline().TimeOfPhase(phase)};
}

void Playhead::PlayTo(Moment to, bool backwards, Presence presence, Effects& effects) {
  const Passage passage{moment_, to, to == moment_ ? backwards : to < moment_, fresh_};
  const bool counts = Weight(presence.weight) != Weight();
  if (counts && presence.heard) {
    cursor_.Play(passage, AsSpeaker(presence.weight, effects.events));
  } else {
    Silence(presence.weight, effects.events);
  }
  moved_ = to != moment_;
  fresh_ &= !moved_ && !cursor_.heard();
  moment_ = to;
  started_ = true;
  if (counts) effects.Add(*animation_, passage.from, to, loop_, presence.weight);
}

void Playhead::Seek(Time playback, float weight, Events& events) {
  Seek(animation_->timeline().Locate(playback, loop_), weight, events);
}

void Playhead::Seek(Moment to, float weight, Events& events) {
  const Time before = time();
  moment_ = to;
  carry_ = 0;
  moved_ = false;
  cursor_.Jump(before, time(), AsSpeaker(weight, events));
}

void Playhead::Silence(float weight, Events& events) {
  if (cursor_.heard()) cursor_.Silence(time(), AsSpeaker(weight, events));
}

Time Playhead::Glanced(double rate, const Emission& emission) const {
  const Timeline& timeline = animation_->timeline();
  if (emission.glance == Glance::kLater) {
    return timeline.TimeAt(timeline.Advance(moment_, Emission::Times(emission.later, rate), loop_),
                           loop_);
  }
  return emission.Place(time(), period(), Timeline::IsReversed(moment_.pass, loop_) ? -rate : rate);
}

void Playhead::Hash(Hasher& hasher) const {
  hasher.Add(animation_->hash())
      .Add(moment_)
      .Add(carry_)
      .Add(handle_)
      .Add(loop_)
      .Add(started_)
      .Add(moved_)
      .Add(fresh_);
  cursor_.Hash(hasher);
}

}  // namespace posed
