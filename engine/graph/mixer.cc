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

Result<Handle> Mixer::Apply(const command::Play& play, const Character& character) {
  auto animation = POSED_TRY(character.Find(play.clip));
  const float weight = POSED_TRY(ToWeight(play.weight));
  const Speed speed = POSED_TRY(ToSpeed(play.speed));
  const auto start = POSED_TRY(IfGiven(play.start_time, ToPlaybackTime));
  const Time fade = POSED_TRY(ToFadeTime(play.fade));
  if (playbacks_.size() == kMaxPlaybacks) {
    return OverLimit("a mixer plays at most {} clips at once; stop one first", kMaxPlaybacks);
  }
  Playback& playback = Start(std::move(animation), play.loop, speed, start);
  FadeTo(playback, weight, fade);
  return playback.handle;
}

Result<Handle> Mixer::Apply(const command::SwitchTo& switch_to, const Character& character) {
  auto animation = POSED_TRY(character.Find(switch_to.clip));
  const auto speed = POSED_TRY(IfGiven(switch_to.speed, ToSpeed));
  const auto start = POSED_TRY(IfGiven(switch_to.start_time, ToPlaybackTime));
  const Time fade = POSED_TRY(ToFadeTime(switch_to.fade));

  Playback* target = start ? nullptr : FindToContinue(*animation, switch_to.loop);
  if (target == nullptr) {
    if (playbacks_.size() == kMaxPlaybacks) {
      playbacks_.erase(std::ranges::min_element(
          playbacks_, {}, [](const Playback& playback) { return playback.weight.value(); }));
    }
    target = &Start(std::move(animation), switch_to.loop, speed.value_or(Speed()), start);
  }
  target->speed = speed.value_or(target->speed);

  const Handle handle = target->handle;
  const bool under_way = std::ranges::all_of(playbacks_, [&](const Playback& playback) {
    return &playback == target ? playback.weight.target() == 1 : playback.stopping;
  });
  if (under_way) return handle;
  // Everything sets out afresh and arrives together, so weights that summed to 1 still do.
  for (Playback& playback : playbacks_) {
    if (&playback != target) FadeOut(playback, fade);
  }
  FadeTo(*target, 1, fade);
  RemoveStopped();
  return handle;
}

Status Mixer::Apply(const command::CrossFade& cross_fade) {
  Playback& from = *POSED_TRY(Find(cross_fade.from));
  Playback& to = *POSED_TRY(Find(cross_fade.to));
  const Time fade = POSED_TRY(ToFadeTime(cross_fade.fade));
  if (&from == &to) return Invalid("a playback cannot cross-fade to itself");
  if (from.stopping && to.weight.target() == 1 && to.playhead.started()) return {};
  // What nobody has seen yet comes in from nothing, whatever weight it was started with.
  if (!to.playhead.started()) to.weight = Ramp(0);
  FadeOut(from, fade);
  FadeTo(to, 1, fade);
  RemoveStopped();
  return {};
}

Status Mixer::Apply(const command::SetPlayback& set) {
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
  if (time) playback.playhead.Seek(*time);
  return {};
}

Status Mixer::Apply(const command::Stop& stop) {
  Playback& playback = *POSED_TRY(Find(stop.handle));
  const Time fade = POSED_TRY(ToFadeTime(stop.fade));
  if (!playback.stopping || fade == Time::zero()) FadeOut(playback, fade);
  RemoveStopped();
  return {};
}

Status Mixer::Apply(const command::ResetMixer& /*reset*/) {
  for (Playback& playback : playbacks_) FadeOut(playback, Time::zero());
  RemoveStopped();
  return {};
}

Status Mixer::Apply(const command::SetMixer& set) {
  speed_ = POSED_TRY(IfGiven(set.speed, ToSpeed)).value_or(speed_);
  default_loop_ = set.default_loop.value_or(default_loop_);
  return {};
}

void Mixer::Advance(Time step) {
  bool any_stopping = false;
  for (Playback& playback : playbacks_) {
    playback.playhead.Advance(step, speed_ * playback.speed);
    playback.weight.Advance(step);
    any_stopping |= playback.stopping;
  }
  if (any_stopping) RemoveStopped();
}

void Mixer::Emit(RecipeBook& book) const {
  for (const Playback& playback : playbacks_) playback.playhead.Emit(playback.weight.value(), book);
  book.EndMix();
}

bool Mixer::Finished(const Playback& playback) const {
  return playback.playhead.Finished((speed_ * playback.speed).backwards());
}

void Mixer::Hash(Hasher& hasher) const {
  hasher.Add(speed_).Add(handles_given_).Add(default_loop_);
  for (const Playback& playback : playbacks_) {
    playback.playhead.Hash(hasher);
    playback.weight.Hash(hasher);
    hasher.Add(playback.speed).Add(playback.handle).Add(playback.stopping);
  }
}

Result<Playback*> Mixer::Find(Handle handle) {
  const auto found = std::ranges::find(playbacks_, handle, &Playback::handle);
  if (found != playbacks_.end()) return &*found;
  const auto number = static_cast<uint32_t>(handle);
  return NotFound("playback {} {}", number,
                  number > 0 && number <= handles_given_ ? "has stopped" : "was never started");
}

Playback* Mixer::FindToContinue(const Animation& animation, std::optional<Loop> loop) {
  for (size_t i = playbacks_.size(); i-- > 0;) {
    Playback& playback = playbacks_[i];
    const Playhead& playhead = playback.playhead;
    if (&playhead.animation() != &animation || (loop && loop != playhead.loop())) continue;
    // A loop that was fading out is taken up again. What plays once is wanted from its start.
    if (playhead.loop() != Loop::kOnce || !playback.stopping) return &playback;
  }
  return nullptr;
}

Playback& Mixer::Start(std::shared_ptr<const Animation> animation, std::optional<Loop> loop,
                       Speed speed, std::optional<Time> start) {
  playbacks_.reserve(playbacks_.size() + 1);  // No spare room: there are thousands of mixers.
  const bool backwards = (speed_ * speed).backwards();
  playbacks_.push_back({
      .playhead = Playhead(std::move(animation), loop.value_or(default_loop_), backwards, start),
      .weight = Ramp(0),
      .speed = speed,
      .handle = Handle{++handles_given_},
  });
  return playbacks_.back();
}

void Mixer::RemoveStopped() {
  std::erase_if(playbacks_, [](const Playback& playback) {
    return playback.stopping && playback.weight.arrived();
  });
}

}  // namespace posed
