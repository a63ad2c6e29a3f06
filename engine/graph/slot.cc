#include "engine/graph/slot.h"

#include "engine/graph/mixer.h"

namespace posed {
namespace {

void TellEnded(const Playhead& playhead, float weight, bool interrupted, Events& events) {
  events.push_back({.kind = EventKind::kOneShotEnded,
                    .interrupted = interrupted,
                    .handle = playhead.handle(),
                    .weight = weight,
                    .time = playhead.time(),
                    .words = playhead.animation().events().words()});
}

// Puts the additive voices on the pose on top.
inline void EmitDifferences(const Fader& fader, float gain, const Mask* mask,
                            const Emission& emission) {
  if (!fader.Has(true)) return;
  fader.Emit(true, gain, emission);
  emission.book.EndMix(Mix::Base::kNoChange, mask);
  emission.book.Add(AddDifference{});
}

}  // namespace

void Slot::Start(std::optional<Voice> voice, const Fade& fade, Events& events) {
  if (shot == Shot::kPlaying || shot == Shot::kDriven) {
    Voice& ending = *fader.current();
    ending.Silence(fader.WeightOf(ending), events);
    ClipPlayer& player = *ending.clip();
    player.clock = ClipPlayer::Clock::kStopped;
    player.shift_velocity = Vec3(0);
    TellEnded(player.playhead, fader.WeightOf(ending), true, events);
  }
  shot = Shot::kNone;
  shot_machine = -1;
  fader.FadeTo(std::move(voice), fade, events);
}

void Slot::ShowNewest(Events& events) {
  settling = {};
  fader.ShowNewest(events);
  Voice& voice = *fader.current();
  if (machine.running() || voice.loops()) return;
  voice.clip()->clock = ClipPlayer::Clock::kOwn;
  shot = Shot::kPlaying;
}

void Slot::Advance(Time step, float gain, Effects& effects) {
  if (machine.running()) machine.Advance(step, fader.current());
  settling.Advance(step);
  fader.Advance(step, gain, effects);
  if (shot != Shot::kPlaying) return;
  const Voice& voice = *fader.current();
  const Playhead& playhead = voice.clip()->playhead;
  if (!playhead.Finished(voice.speed().backwards())) return;
  shot = Shot::kEnded;
  TellEnded(playhead, gain * fader.WeightOf(voice), false, effects.events);
}

void Slot::EmitWhole(const Mixer& mixer, const Emission& emission) const {
  RecipeBook& book = emission.book;
  const bool hides = Hides(emission.ahead);
  const float coverage = hides ? 1 : fader.Coverage(emission.ahead);
  if (Weight(coverage) != Weight()) {
    // An additive voice leaves its weight to the rest pose, and then goes on top of it.
    fader.Emit(false, 1 / coverage, emission);
    book.EndMix(mixer.EmitHeld(book));
    EmitDifferences(fader, 1 / coverage, nullptr, emission);
    if (!hides) book.Add(BlendTowards{Weight(coverage)});
    if (const Vec3 by = fader.Shift(emission); by != Vec3(0)) book.Add(Shift{by});
  }
  settling.Emit(1, emission);
}

void Slot::EmitLayer(const Layer& layer, float gain, const Emission& emission) const {
  RecipeBook& book = emission.book;
  if (Weight(gain) != Weight()) {
    // What is added to a pose must not carry it away, so it is always taken in place.
    Emission whole = emission;
    whole.in_place |= layer.additive;
    if (fader.Has(false)) {
      fader.Emit(false, gain, whole);
      if (layer.additive) book.Add(Hold{layer.reference.get()});
      book.EndMix(Mix::Base::kTop, layer.mask.get());
      if (layer.additive) book.Add(AddDifference{layer.reference.get()});
    }
    EmitDifferences(fader, gain, layer.mask.get(), emission);
  }
  settling.Emit(gain, emission);
}

void Slot::Hash(Hasher& hasher) const {
  fader.Hash(hasher);
  settling.Hash(hasher);
  machine.Hash(hasher);
  weight.Hash(hasher);
  hasher.Add(shot).Add(shot_machine).Add(shot_state).Add(shot_fade_out);
}

}  // namespace posed
