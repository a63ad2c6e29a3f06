#include "engine/graph/fader.h"

#include <algorithm>
#include <array>

namespace posed {

float Fader::EasedProgress(Time ahead) const {
  const auto part = static_cast<float>(1 - static_cast<double>((left_ - ahead).count()) /
                                               static_cast<double>(duration_.count()));
  switch (easing_) {
    case Easing::kSmooth:
      return std::min(1.0F, part * part * (3 - 2 * part));
    case Easing::kEaseIn:
      return part * part;
    case Easing::kEaseOut:
      return 1 - (1 - part) * (1 - part);
    case Easing::kLinear:
      break;
  }
  return part;
}

float Fader::SumWeights(Time ahead) const {
  const float progress = Progress(ahead);
  float sum = 0;
  for (const Voice& voice : voices_) sum += WeightAt(voice, progress);
  return std::min(sum, 1.0F);
}

bool Fader::Full() const {
  return voices_.size() == kMaxVoices &&
         std::ranges::all_of(voices_, [this](const Voice& voice) { return WeightOf(voice) > 0; });
}

void Fader::FadeTo(std::optional<Voice> voice, const Fade& fade, Events& events) {
  const float progress = Progress({});
  const float coverage = Coverage();
  const Handle last = has_current_ ? voices_.back().handle() : Handle::kNone;
  for (Voice& each : voices_) each.weight_at_start_ = WeightAt(each, progress);
  for (size_t i = voices_.size(); i-- > 0;) {
    if (voices_[i].weight_at_start_ == 0 || fade.duration == Time::zero()) Drop(i, events);
  }
  if (voice && voices_.size() == kMaxVoices) {
    Drop(std::ranges::min_element(voices_, {}, &Voice::weight_at_start_) - voices_.begin(), events);
    float kept = 0;
    for (const Voice& each : voices_) kept += each.weight_at_start_;
    for (Voice& each : voices_) each.weight_at_start_ *= coverage / kept;
  }
  sync_ = fade.sync && voice && !voices_.empty() && voices_.back().handle() == last;
  has_current_ = voice.has_value();
  if (voice) {
    shifts_ |= voice->clip() != nullptr && voice->clip()->clock == ClipPlayer::Clock::kDriven;
    voices_.reserve(voices_.size() + 1);  // No spare room: there are thousands of faders.
    voices_.push_back(*std::move(voice));
  }
  left_ = duration_ = voices_.empty() ? Time::zero() : fade.duration;
  easing_ = fade.easing;
  NoteKinds();
}

void Fader::ShowNewest(Events& events) {
  has_current_ = true;
  Finish(events);
}

void Fader::Finish(Events& events) {
  left_ = duration_ = Time::zero();
  sync_ = false;
  while (voices_.size() > (has_current_ ? 1 : 0)) Drop(0, events);
  NoteKinds();
}

void Fader::Drop(size_t index, Events& events) {
  voices_[index].Silence(0, events);
  voices_.erase(voices_.begin() + static_cast<ptrdiff_t>(index));
}

// A pass takes the mean, by weight, of the times that the two would take alone.
Speed Fader::SharedPace(const Voice& voice) const {
  double seconds = 0;
  double total = 0;
  for (const Voice& each : voices().last(2)) {
    if (each.Period() == 0 || each.speed_.factor() == 0) return voice.speed_;
    seconds += WeightOf(each) * each.Period() / std::abs(each.speed_.factor());
    total += WeightOf(each);
  }
  if (seconds == 0) return voice.speed_;
  return Speed(std::copysign(voice.Period() * total / seconds, voice.speed_.factor()));
}

void Fader::Advance(Time step, float gain, Effects& effects) {
  if (!fading()) {
    if (has_current_) voices_[0].Advance(step, voices_[0].speed_, {gain}, effects);
    return;
  }
  left_ -= std::min(left_, step);
  const float progress = Progress({});
  // Of two in sync only the heavier is heard, and of equals the older.
  const Voice* unheard = nullptr;
  if (sync_) {
    const std::span<const Voice> pair = voices().last(2);
    unheard = &pair[WeightAt(pair[1], progress) > WeightAt(pair[0], progress) ? 0 : 1];
  }
  std::array<Speed, kMaxVoices> paces;
  std::ranges::transform(voices_, paces.begin(), [this](const Voice& v) { return PaceOf(v); });
  for (size_t i = 0; i < voices_.size(); ++i) {
    Voice& voice = voices_[i];
    voice.Advance(step, paces[i], {gain * WeightAt(voice, progress), &voice != unheard}, effects);
  }
  if (!fading()) Finish(effects.events);
}

void Fader::NoteKinds() {
  has_additive_ = std::ranges::any_of(voices_, &Voice::additive);
  has_whole_ = !std::ranges::all_of(voices_, &Voice::additive);
}

void Fader::Emit(bool additive, float gain, const Emission& emission) const {
  if (!Has(additive)) return;
  if (!fading()) return voices_[0].Emit(gain, voices_[0].speed_, emission);
  const float progress = Progress(emission.ahead);
  for (const Voice& voice : voices_) {
    if (Has(!additive) && voice.additive() != additive) continue;
    voice.Emit(gain * WeightAt(voice, progress),
               emission.glance == Glance::kNow ? voice.speed_ : PaceOf(voice), emission);
  }
}

Vec3 Fader::SumShifts(const Emission& emission) const {
  const auto seconds =
      static_cast<float>(emission.glance == Glance::kTo ? ToSeconds(emission.ahead) : 0);
  Vec3 sum(0);
  for (const Voice& voice : voices_) {
    const ClipPlayer* player = voice.clip();
    if (player == nullptr) continue;
    sum += (player->shift + player->shift_velocity * seconds) * WeightOf(voice, emission.ahead);
  }
  return sum;
}

void Fader::Hash(Hasher& hasher) const {
  hasher.Add(left_).Add(duration_).Add(easing_).Add(has_current_).Add(sync_);
  for (const Voice& voice : voices_) voice.Hash(hasher);
}

}  // namespace posed
