#pragma once

#include <span>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/character.h"
#include "engine/graph/mixer_commands.h"
#include "engine/graph/playhead.h"
#include "engine/graph/ramp.h"

namespace posed {

struct Playback {
  Playhead playhead;
  Ramp weight;
  Speed speed;
  bool stopping = false;  // It goes when its weight arrives at zero.
};

// Plays any clips at any weights. A command that fails changes nothing.
class Mixer {
 public:
  static constexpr size_t kMaxPlaybacks = Mix::kMaxSamples;

  Result<Handle> Apply(const command::Play& play, const Character& character, Events& events);
  Result<Handle> Apply(const command::SwitchTo& switch_to, const Character& character,
                       Events& events);
  Status Apply(const command::CrossFade& cross_fade, Events& events);
  Status Apply(const command::SetPlayback& set, Events& events);
  Status Apply(const command::Stop& stop, Events& events);
  Status Apply(const command::SetMixer& set, Events& events);

  // Moves all that is not fading out to a time in seconds, or to a phase. Loops that share a phase
  // follow their leader.
  Status Seek(double to, bool by_phase, Events& events);

  // What nobody has seen yet comes in from nothing, whatever weight it was started with. Apply does
  // this too, but a cut must not take that weight for what was on screen.
  Status Prepare(const command::CrossFade& cross_fade);

  // The actor's other playbacks take their handles from here too.
  Handle NewHandle() { return Handle{++handles_given_}; }

  // Whether a fade of that length has begun since the last tick; and a way to end those at once.
  bool BeginsFade(Time duration) const;
  void FinishFades(Time duration, Events& events);

  void StopAll(Events& events);

  // Stops everything, and lets go of the held pose.
  void Reset(Events& events);

  // Shows `pose`, in place of the rest pose, wherever the clips leave any weight.
  void Hold(std::shared_ptr<const FrozenPose> pose) { held_ = std::move(pose); }
  const FrozenPose* held() const { return held_.get(); }

  // Fades go by `step` itself, whatever the speeds. `gain` is how much the mixer counts, and
  // `effects` has no root motion yet.
  void Advance(Time step, float gain, Effects& effects);

  // Pushes the held pose, if there is one. Returns what a mix of whole clips is then made over.
  Mix::Base EmitHeld(RecipeBook& book) const;

  // Adds steps that push the mixer's pose. Additive clips go on top of the others, oldest first.
  void Emit(const Emission& emission) const;

  void ListWindows(std::vector<WindowPlace>& out) const {
    for (const Playback& playback : playbacks_) playback.playhead.ListWindows(out);
  }

  std::span<const Playback> playbacks() const { return playbacks_; }
  Speed speed() const { return speed_; }
  Loop default_loop() const { return default_loop_; }
  bool synchronized() const { return synchronized_; }
  bool Finished(const Playback& playback) const;

  size_t heap_bytes() const { return playbacks_.capacity() * sizeof(Playback); }
  void Hash(Hasher& hasher) const;

 private:
  Result<Playback*> Find(Handle handle);
  Playback* FindToContinue(const Animation& animation, std::optional<Loop> loop);
  Playback& Start(std::shared_ptr<const Animation> animation, std::optional<Loop> loop, Speed speed,
                  std::optional<Time> start, Events& events);
  void RemoveStopped(Events& events);

  // Also while the mixer is paused.
  bool RunsBackwards(Speed speed) const { return speed.backwards() != speed_.backwards(); }

  bool SharesPhase(const Playback& playback) const;
  Playback* Leader();
  void AlignTo(const Playback& leader, Events& events);
  double RateOf(const Playback& playback) const;
  double PassesASecond() const;
  void AdvanceInPhase(Time step, float gain, Effects& effects);

  std::vector<Playback> playbacks_;  // Oldest first.
  std::shared_ptr<const FrozenPose> held_;
  Speed speed_;
  uint32_t handles_given_ = 0;
  Loop default_loop_ = Loop::kRepeat;
  bool synchronized_ = false;

  POSED_STORED(playbacks_, held_, speed_, handles_given_, default_loop_, synchronized_);
};

}  // namespace posed
