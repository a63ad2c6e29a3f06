#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/machine.h"
#include "engine/graph/voice.h"

namespace posed {

struct Fade {
  Time duration{};
  Easing easing = Easing::kLinear;
  bool sync = false;  // The new voice and the one before it take the same time over a pass.
};

// Cross-fades among a few voices. One fade runs at a time: the current voice rises to 1, if there
// is one, and all others fall to 0 from wherever they were. So the weights never sum to more than
// 1, and an interruption moves none of them.
class Fader {
 public:
  static constexpr size_t kMaxVoices = 3;

  // Oldest first.
  std::span<const Voice> voices() const { return voices_; }

  // Null if everything is fading out.
  const Voice* current() const { return has_current_ ? &voices_.back() : nullptr; }
  Voice* current() { return has_current_ ? &voices_.back() : nullptr; }

  bool fading() const { return left_ > Time::zero(); }
  Time fade_left() const { return left_; }

  // Whether one more voice would push another out.
  bool Full() const;

  float WeightOf(const Voice& voice, Time ahead = {}) const {
    return WeightAt(voice, Progress(ahead));
  }

  // The sum of the weights: how far it hides what lies beneath.
  float Coverage(Time ahead = {}) const {
    return fading() ? SumWeights(ahead) : has_current_ ? 1 : 0;
  }

  // After this no fade allocates.
  void Reserve() { voices_.reserve(kMaxVoices); }

  // If it is full, the lightest voice goes and the others share its weight.
  void FadeTo(std::optional<Voice> voice, const Fade& fade, Events& events);

  // Shows the newest voice alone and in full, even if it was fading out. There must be one.
  void ShowNewest(Events& events);

  // Ends the fade at once.
  void Finish(Events& events);

  // `gain` is how much the whole fader counts.
  void Advance(Time step, float gain, Effects& effects);

  // Whether it has voices that are additive, or that are not.
  bool Has(bool additive) const { return additive ? has_additive_ : has_whole_; }

  // Adds the samples of those voices.
  void Emit(bool additive, float gain, const Emission& emission) const;

  // The sum of the voices' shifts, by weight.
  Vec3 Shift(const Emission& emission) const { return shifts_ ? SumShifts(emission) : Vec3(0); }

  size_t heap_bytes() const { return voices_.capacity() * sizeof(Voice); }
  void Hash(Hasher& hasher) const;

 private:
  float Progress(Time ahead) const { return left_ <= ahead ? 1 : EasedProgress(ahead); }
  float SumWeights(Time ahead) const;
  float EasedProgress(Time ahead) const;
  float WeightAt(const Voice& voice, float progress) const {
    return voice.weight_at_start_ * (1 - progress) + (&voice == current() ? progress : 0);
  }
  bool InSync(const Voice& voice) const { return sync_ && &voices_.back() - &voice < 2; }
  Speed PaceOf(const Voice& voice) const {
    return InSync(voice) ? SharedPace(voice) : voice.speed_;
  }
  Speed SharedPace(const Voice& voice) const;
  void NoteKinds();
  void Drop(size_t index, Events& events);
  Vec3 SumShifts(const Emission& emission) const;

  std::vector<Voice> voices_;
  Time left_{};
  Time duration_{};
  Easing easing_ = Easing::kLinear;
  bool has_current_ = false;
  bool has_whole_ = false;
  bool has_additive_ = false;
  bool shifts_ = false;  // It has had a driven voice.
  bool sync_ = false;    // Of the last two voices.

  POSED_STORED(voices_, left_, duration_, easing_, has_current_, has_whole_, has_additive_, shifts_,
               sync_);
};

}  // namespace posed
