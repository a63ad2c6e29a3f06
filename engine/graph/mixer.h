#pragma once

#include <span>
#include <vector>

#include "engine/graph/character.h"
#include "engine/graph/mixer_commands.h"
#include "engine/graph/playhead.h"
#include "engine/graph/ramp.h"

namespace posed {

struct Playback {
  Playhead playhead;
  Ramp weight;
  Speed speed;
  Handle handle;
  bool stopping = false;  // It goes when its weight arrives at zero.
};

// Plays any clips at any weights. A command that fails changes nothing.
class Mixer {
 public:
  static constexpr size_t kMaxPlaybacks = Mix::kMaxSamples;

  Result<Handle> Apply(const command::Play& play, const Character& character);
  Result<Handle> Apply(const command::SwitchTo& switch_to, const Character& character);
  Status Apply(const command::CrossFade& cross_fade);
  Status Apply(const command::SetPlayback& set);
  Status Apply(const command::Stop& stop);
  Status Apply(const command::ResetMixer& reset);
  Status Apply(const command::SetMixer& set);

  // Fades go by `step` itself, whatever the speeds.
  void Advance(Time step);

  // Adds steps that push the mixer's pose.
  void Emit(RecipeBook& book) const;

  std::span<const Playback> playbacks() const { return playbacks_; }
  Speed speed() const { return speed_; }
  Loop default_loop() const { return default_loop_; }
  bool Finished(const Playback& playback) const;

  size_t heap_bytes() const { return playbacks_.capacity() * sizeof(Playback); }
  void Hash(Hasher& hasher) const;

 private:
  Result<Playback*> Find(Handle handle);
  Playback* FindToContinue(const Animation& animation, std::optional<Loop> loop);
  Playback& Start(std::shared_ptr<const Animation> animation, std::optional<Loop> loop, Speed speed,
                  std::optional<Time> start);
  void RemoveStopped();

  std::vector<Playback> playbacks_;  // Oldest first.
  Speed speed_;
  uint32_t handles_given_ = 0;
  Loop default_loop_ = Loop::kRepeat;
};

}  // namespace posed
