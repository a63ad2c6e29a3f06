#include "engine/graph/mixer.h"

#include <algorithm>

#include "engine/graph/arguments.h"

namespace posed {
namespace {

void FadeOut(Playback& playback, Time fade) {
  playback.weight.MoveTo(0, fade);
  playback.stopping = true;
}

void FadeTo(Playback& playback, float weight, Time fade) {
  playback.weight.MoveTo(weight, fade);
  playback.stopping = false;
}

}  // namespace

Result<Handle> Mixer::Apply(const command::Play& play, const Character& character, Events& events) {
  auto animation = POSED_TRY(character.Find(play.clip));
  const float weight = POSED_TRY(ToWeight(play.weight));
  const Speed speed = POSED_TRY(ToSpeed(play.speed));
  const auto start = POSED_TRY(IfGiven(play.start_time, ToPlaybackTime));
  const Time fade = POSED_TRY(ToFadeTime(play.fade));
  if (playbacks_.size() == kMaxPlaybacks) {
    return OverLimit("a mixer plays at most {} clips at once; stop one first", kMaxPlaybacks);
  }
  Playback& playback = Start(std::move(animation), play.loop, speed, start, events);
  FadeTo(playback, weight, fade);
  return playback.playhead.handle();
}

Result<Handle> Mixer::Apply(const command::SwitchTo& switch_to, const Character& character,
                            Events& events) {
  auto animation = POSED_TRY(character.Find(switch_to.clip));
  const auto speed = POSED_TRY(IfGiven(switch_to.speed, ToSpeed));
  const auto start = POSED_TRY(IfGiven(switch_to.start_time, ToPlaybackTime));
  const Time fade = POSED_TRY(ToFadeTime(switch_to.fade));

  Playback* target = start ? nullptr : FindToContinue(*animation, switch_to.loop);
  if (target == nullptr) {
    if (playbacks_.size() == kMaxPlaybacks) {
      const auto weight = [](const Playback& playback) { return playback.weight.value(); };
      FadeOut(*std::ranges::min_element(playbacks_, {}, weight), Time::zero());
      RemoveStopped(events);
    }
    target = &Start(std::move(animation), switch_to.loop, speed.value_or(Speed()), start, events);
  }
  target->speed = speed.value_or(target->speed);

  const Handle handle = target->playhead.handle();
  const bool under_way = std::ranges::all_of(playbacks_, [&](const Playback& playback) {
    return &playback == target ? playback.weight.target() == 1 : playback.stopping;
  });
  if (under_way && fade > Time::zero()) return handle;
  // Everything sets out afresh and arrives together, so weights that summed to 1 still do.
  for (Playback& playback : playbacks_) {
    if (&playback != target) FadeOut(playback, fade);
  }
  FadeTo(*target, 1, fade);
  RemoveStopped(events);
  return handle;
}

Status Mixer::Prepare(const command::CrossFade& cross_fade) {
  const Playback* from = POSED_TRY(Find(cross_fade.from));
  Playback* to = POSED_TRY(Find(cross_fade.to));
  POSED_TRY(ToFadeTime(cross_fade.fade));
  if (from == to) return Invalid("a playback cannot cross-fade to itself");
  if (!to->playhead.started()) to->weight = Ramp(0);
  return {};
}

Status Mixer::Apply(const command::CrossFade& cross_fade, Events& events) {
  POSED_TRY(Prepare(cross_fade));
  Playback& from = *POSED_TRY(Find(cross_fade.from));
  Playback& to = *POSED_TRY(Find(cross_fade.to));
  const Time fade = POSED_TRY(ToFadeTime(cross_fade.fade));
  const bool under_way = from.stopping && to.weight.target() == 1 && to.playhead.started();
  if (under_way && fade > Time::zero()) return {};
  FadeOut(from, fade);
  FadeTo(to, 1, fade);
  RemoveStopped(events);
  return {};
}

Status Mixer::Apply(const command::SetPlayback& set, Events& events) {
  Playback& playback = *POSED_TRY(Find(set.handle));
  const auto weight = POSED_TRY(IfGiven(set.weight, ToWeight));
  const auto speed = POSED_TRY(IfGiven(set.speed, ToSpeed));
  const auto time = POSED_TRY(IfGiven(set.time, ToPlaybackTime));
  const Time fade = POSED_TRY(ToFadeTime(set.fade));
  if (weight) {
    const bool under_way =
        fade > Time::zero() && !playback.stopping && playback.weight.target() == *weight;
    if (!under_way) FadeTo(playback, *weight, fade);
  }
  if (speed) playback.speed = *speed;
  if (time) {
    playback.playhead.Seek(*time, playback.weight.value(), events);
    if (SharesPhase(playback)) AlignTo(playback, events);
  }
  return {};
}

Status Mixer::Apply(const command::Stop& stop, Events& events) {
  Playback& playback = *POSED_TRY(Find(stop.handle));
  const Time fade = POSED_TRY(ToFadeTime(stop.fade));
  if (!playback.stopping || fade == Time::zero()) FadeOut(playback, fade);
  RemoveStopped(events);
  return {};
}

Status Mixer::Apply(const command::SetMixer& set, Events& events) {
  speed_ = POSED_TRY(IfGiven(set.speed, ToSpeed)).value_or(speed_);
  default_loop_ = set.default_loop.value_or(default_loop_);
  synchronized_ = set.synchronized.value_or(synchronized_);
  if (const Playback* leader = Leader()) AlignTo(*leader, events);
  return {};
}

Status Mixer::Seek(double to, bool by_phase, Events& events) {
  const Time time = POSED_TRY(ToPlaybackTime(to));
  const Playback* leader = Leader();
  for (Playback& playback : playbacks_) {
    if (SharesPhase(playback) ? &playback != leader : playback.stopping) continue;
    Playhead& playhead = playback.playhead;
    playhead.Seek(by_phase ? playhead.animation().timeline().TimeOfPhase(to) : time,
                  playback.weight.value(), events);
  }
  if (leader != nullptr) AlignTo(*leader, events);
  return {};
}

bool Mixer::BeginsFade(Time duration) const {
  return std::ranges::any_of(playbacks_,
                             [&](const Playback& p) { return p.weight.Begins(duration); });
}

void Mixer::FinishFades(Time duration, Events& events) {
  for (Playback& playback : playbacks_) {
    if (playback.weight.Begins(duration)) playback.weight.Advance(duration);
  }
  RemoveStopped(events);
}

void Mixer::StopAll(Events& events) {
  for (Playback& playback : playbacks_) FadeOut(playback, Time::zero());
  RemoveStopped(events);
}

void Mixer::Reset(Events& events) {
  StopAll(events);
  held_.reset();
}

void Mixer::Advance(Time step, float gain, Effects& effects) {
  bool any_stopping = false;
  for (Playback& playback : playbacks_) {
    playback.weight.Advance(step);
    any_stopping |= playback.stopping;
    if (SharesPhase(playback)) continue;
    playback.playhead.Advance(step, speed_ * playback.speed, {gain * playback.weight.value()},
                              effects);
  }
  if (synchronized_) AdvanceInPhase(step, gain, effects);
  if (effects.wants_root_motion && gain > 0) effects.LimitMotion(gain);
  if (any_stopping) RemoveStopped(effects.events);
}

// Of the loops that share a phase, of which there is at least one.
double Mixer::PassesASecond() const {
  const bool weightless = std::ranges::none_of(
      playbacks_, [this](const Playback& p) { return SharesPhase(p) && p.weight.value() > 0; });
  double period = 0;
  double speed = 0;
  for (const Playback& playback : playbacks_) {
    if (!SharesPhase(playback)) continue;
    const double weight = weightless ? 1 : playback.weight.value();
    period += weight * ToSeconds(playback.playhead.period());
    speed += weight * playback.speed.factor();
  }
  return speed_.factor() * speed / period;
}

// The leader's place is the shared phase, so there is no other state to keep in step with it.
void Mixer::AdvanceInPhase(Time step, float gain, Effects& effects) {
  Playback* leader = Leader();
  if (leader == nullptr) return;
  const Speed pace(PassesASecond() * ToSeconds(leader->playhead.period()));
  leader->playhead.Advance(step, pace, {gain * leader->weight.value()}, effects);
  for (Playback& playback : playbacks_) {
    if (&playback == leader || !SharesPhase(playback)) continue;
    playback.playhead.PlayTo(playback.playhead.InPhaseWith(leader->playhead), pace.backwards(),
                             {gain * playback.weight.value(), false}, effects);
  }
}

Mix::Base Mixer::EmitHeld(RecipeBook& book) const {
  if (!held_) return Mix::Base::kRest;
  book.KeepAlive(held_);
  book.Add(posed::Hold{held_.get()});
  return Mix::Base::kTop;
}

void Mixer::Emit(const Emission& emission) const {
  RecipeBook& book = emission.book;
  const auto emit = [&](const Playback& playback) {
    playback.playhead.Emit(playback.weight.value(emission.ahead),
                           emission.glance == Glance::kNow ? 0 : RateOf(playback), emission);
  };
  const Mix::Base base = EmitHeld(book);
  bool any_additive = false;
  for (const Playback& playback : playbacks_) {
    const bool additive = playback.playhead.animation().additive();
    if (!additive) emit(playback);
    any_additive |= additive;
  }
  book.EndMix(base);
  if (!any_additive) return;
  for (const Playback& playback : playbacks_) {
    if (!playback.playhead.animation().additive()) continue;
    emit(playback);
    book.EndMix(Mix::Base::kNoChange);
    book.Add(AddDifference{});
  }
}

double Mixer::RateOf(const Playback& playback) const {
  if (SharesPhase(playback)) return PassesASecond() * ToSeconds(playback.playhead.period());
  const Speed speed = speed_ * playback.speed;
  return playback.playhead.resting(speed) ? 0 : speed.factor();
}

bool Mixer::Finished(const Playback& playback) const {
  return playback.playhead.Finished(RunsBackwards(playback.speed));
}

void Mixer::Hash(Hasher& hasher) const {
  hasher.Add(speed_).Add(handles_given_).Add(default_loop_).Add(synchronized_);
  if (held_) hasher.AddAll(held_->rows);
  for (const Playback& playback : playbacks_) {
    playback.playhead.Hash(hasher);
    playback.weight.Hash(hasher);
    hasher.Add(playback.speed).Add(playback.stopping);
  }
}

Result<Playback*> Mixer::Find(Handle handle) {
  const auto found =
      std::ranges::find(playbacks_, handle, [](const Playback& p) { return p.playhead.handle(); });
  if (found != playbacks_.end()) return &*found;
  const auto number = static_cast<uint32_t>(handle);
  return NotFound("playback {} {}", number,
                  number > 0 && number <= handles_given_ ? "has stopped, or is not the mixer's"
                                                         : "was never started");
}

Playback* Mixer::FindToContinue(const Animation& animation, std::optional<Loop> loop) {
  for (size_t i = playbacks_.size(); i-- > 0;) {
    Playback& playback = playbacks_[i];
    const Playhead& playhead = playback.playhead;
    if (playhead.animation().hash() != animation.hash() || (loop && loop != playhead.loop()))
      continue;
    // A loop that was fading out is taken up again. What plays once is wanted from its start.
    if (playhead.loop() != Loop::kOnce || !playback.stopping) return &playback;
  }
  return nullptr;
}

Playback& Mixer::Start(std::shared_ptr<const Animation> animation, std::optional<Loop> loop,
                       Speed speed, std::optional<Time> start, Events& events) {
  playbacks_.reserve(playbacks_.size() + 1);  // No spare room: there are thousands of mixers.
  const Playback* leader = Leader();
  const Loop mode = loop.value_or(animation->source().loop.value_or(default_loop_));
  Playback& playback = playbacks_.emplace_back(
      Playback{Playhead(std::move(animation), NewHandle(), mode, RunsBackwards(speed), start),
               Ramp(0), speed});
  if (leader != nullptr && SharesPhase(playback)) AlignTo(*leader, events);
  return playback;
}

void Mixer::RemoveStopped(Events& events) {
  const auto stopped = [](const Playback& p) { return p.stopping && p.weight.arrived(); };
  for (Playback& playback : playbacks_) {
    if (stopped(playback)) playback.playhead.Silence(0, events);
  }
  std::erase_if(playbacks_, stopped);
}

bool Mixer::SharesPhase(const Playback& playback) const {
  return synchronized_ && playback.playhead.loop() == Loop::kRepeat &&
         playback.playhead.period() > Time::zero() && !playback.playhead.animation().additive();
}

// The heaviest of those that share the phase, and of equals the oldest.
Playback* Mixer::Leader() {
  Playback* leader = nullptr;
  for (Playback& playback : playbacks_) {
    if (!SharesPhase(playback)) continue;
    if (leader == nullptr || playback.weight.value() > leader->weight.value()) leader = &playback;
  }
  return leader;
}

void Mixer::AlignTo(const Playback& leader, Events& events) {
  for (Playback& playback : playbacks_) {
    if (&playback == &leader || !SharesPhase(playback)) continue;
    playback.playhead.Seek(playback.playhead.InPhaseWith(leader.playhead), playback.weight.value(),
                           events);
  }
}

}  // namespace posed
