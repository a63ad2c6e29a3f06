#pragma once

#include <memory>

#include "engine/core/stored.h"
#include "engine/graph/fader.h"
#include "engine/graph/machine_run.h"
#include "engine/graph/ramp.h"

namespace posed {

class Mixer;

// What is left of a cut.
class Settling {
 public:
  Settling() = default;
  // `gain` is the weight that its layer had, or 1.
  Settling(std::shared_ptr<const Gap> gap, Time duration, Gap::Extent extent, float gain)
      : gap_(std::move(gap)), duration_(duration), gain_(gain), extent_(extent) {}

  Gap::Extent extent() const { return extent_; }
  Time left() const { return duration_ - elapsed_; }

  // True for the whole settle time, even where the cut left no gap.
  bool active() const { return elapsed_ < duration_; }

  // The settle time if no tick has passed since the cut, and otherwise zero.
  Time fresh_duration() const { return elapsed_ == Time::zero() ? duration_ : Time::zero(); }

  void Advance(Time step) {
    if (!active()) return;
    elapsed_ += step;
    if (!active()) *this = {};
  }

  // A layer's gap is part of the layer, and follows its weight.
  void Emit(float gain, const Emission& emission) const {
    if (!gap_ || gain_ == 0) return;
    emission.book.KeepAlive(gap_);
    emission.book.Add(gap_->After(elapsed_ + emission.ahead, duration_, gain / gain_));
  }

  size_t heap_bytes() const { return gap_ ? gap_->bytes() : 0; }
  void Hash(Hasher& hasher) const {
    hasher.Add(elapsed_).Add(duration_).Add(gain_).Add(extent_);
    if (gap_) hasher.AddAll(gap_->parts());
  }

 private:
  std::shared_ptr<const Gap> gap_;
  Time elapsed_{};
  Time duration_{};
  float gain_ = 1;
  Gap::Extent extent_ = Gap::Extent::kPlaces;

  POSED_STORED(gap_, elapsed_, duration_, gain_, extent_);
};

// One level of an actor's stack: the base, the one-shot or a layer.
struct Slot {
  // Whether the current voice is a one-shot.
  enum class Shot : uint8_t {
    kNone,
    kPlaying,
    kDriven,
    kEnded,  // It shows its last pose, and fades out from the next tick on.
  };

  Fader fader;
  Settling settling;
  MachineRun machine;
  Shot shot = Shot::kNone;
  int16_t shot_machine = -1;  // With the next, the state that the one-shot plays, if any.
  int16_t shot_state = kNoState;
  Time shot_fade_out{};
  Ramp weight{1};  // Of a layer.

  bool playing() const { return machine.running() || (fader.current() && shot != Shot::kEnded); }
  bool changing() const { return fader.fading() || settling.active(); }

  // Nothing in it has to be advanced or shown.
  bool idle() const { return fader.voices().empty() && !settling.active() && !machine.running(); }

  // Whether nothing beneath it shows, as the base or the one-shot.
  bool Hides(Time ahead = {}) const { return Weight(fader.Coverage(ahead)) == Weight(1); }

  // Fades to `voice` or to nothing, and interrupts a one-shot.
  void Start(std::optional<Voice> voice, const Fade& fade, Events& events);

  // Shows the newest voice in full. A one-shot that had ended or was stopped plays again.
  void ShowNewest(Events& events);

  // `gain` is how much the slot counts.
  void Advance(Time step, float gain, Effects& effects);

  // As the base or the one-shot. Unless it hides what lies beneath, that has been emitted. Joints
  // that its clips do not drive show the pose that `mixer` holds.
  void EmitWhole(const Mixer& mixer, const Emission& emission) const;
  void EmitLayer(const Layer& layer, float gain, const Emission& emission) const;

  void Hash(Hasher& hasher) const;
};

}  // namespace posed
