#pragma once

#include <utility>
#include <variant>

#include "engine/core/stored.h"
#include "engine/graph/blend_player.h"

namespace posed {

// One clip in a slot.
struct ClipPlayer {
  enum class Clock : uint8_t {
    kOwn,
    kDriven,   // The caller moves the playhead, and the voice's speed only says how fast it did.
    kStopped,  // It holds its pose in silence.
  };

  Playhead playhead;
  Clock clock = Clock::kOwn;

  // A clip that a matcher chose is sampled in place, and has no phase to speak of. Its root goes as
  // the matcher last said, and so keeps its velocity while it fades out.
  bool matched = false;
  float turn_rate = 0;  // Radians a second.
  Vec3 root_velocity{0};

  Vec3 shift{0};           // Of the skeleton's roots.
  Vec3 shift_velocity{0};  // A second.
};

// Something that a slot plays: a clip, a blend space, or the clip that motion matching has chosen.
class Voice {
 public:
  Voice() = default;  // See POSED_STORED.
  Voice(ClipPlayer player, Speed speed) : player_(std::move(player)), speed_(speed) {}
  Voice(BlendPlayer player, Speed speed) : player_(std::move(player)), speed_(speed) {}

  // One of the two is null.
  const ClipPlayer* clip() const { return std::get_if<ClipPlayer>(&player_); }
  ClipPlayer* clip() { return std::get_if<ClipPlayer>(&player_); }
  const BlendPlayer* blend() const { return std::get_if<BlendPlayer>(&player_); }
  BlendPlayer* blend() { return std::get_if<BlendPlayer>(&player_); }

  Speed speed() const { return speed_; }
  void set_speed(Speed speed) { speed_ = speed; }

  Handle handle() const { return blend() ? blend()->handle() : clip()->playhead.handle(); }
  bool matched() const { return clip() && clip()->matched; }
  bool loops() const { return blend() || matched() || clip()->playhead.loop() != Loop::kOnce; }

  // Neither a single pose nor a matched clip has.
  bool has_passes() const {
    return blend() || (!matched() && clip()->playhead.period() > Time::zero());
  }

  // A blend space's clips are all additive, or none is.
  bool additive() const {
    return (blend() ? *blend()->space().samples[0].animation : clip()->playhead.animation())
        .additive();
  }

  // Seconds in a pass at speed 1, and zero if it has none.
  double Period() const {
    if (matched()) return 0;
    return blend() ? blend()->Period() : ToSeconds(clip()->playhead.period());
  }

  // How many passes lie behind it, whole and in part, and how far it is through the present one.
  double Passes() const;
  double Phase() const;

  // `speed` is its own, unless it has to keep pace with another.
  void Advance(Time step, Speed speed, Presence presence, Effects& effects);
  void Emit(float weight, Speed speed, const Emission& emission) const;

  // Call this before dropping it, so that its windows close.
  void Silence(float weight, Events& events);

  void ListWindows(std::vector<WindowPlace>& out) const {
    blend() ? blend()->ListWindows(out) : clip()->playhead.ListWindows(out);
  }
  void Hash(Hasher& hasher) const;

 private:
  friend class Fader;

  static_assert(sizeof(ClipPlayer) <= sizeof(BlendPlayer), "every actor would grow");

  std::variant<ClipPlayer, BlendPlayer> player_;
  Speed speed_;
  float weight_at_start_ = 0;  // Of its fader's present fade.

  POSED_STORED(player_, speed_, weight_at_start_);
};

inline void Voice::Advance(Time step, Speed speed, Presence presence, Effects& effects) {
  if (blend()) return blend()->Advance(step, speed, presence, effects);
  ClipPlayer& player = *clip();
  if (player.matched) [[unlikely]] {
    const bool wanted = std::exchange(effects.wants_root_motion, false);
    player.playhead.Advance(step, speed, presence, effects);
    effects.wants_root_motion = wanted;
    return effects.Move({player.root_velocity, player.turn_rate},
                        presence.weight * ToSeconds(step));
  }
  presence.heard &= player.clock != ClipPlayer::Clock::kStopped;
  player.playhead.Advance(player.clock == ClipPlayer::Clock::kOwn ? step : Time::zero(), speed,
                          presence, effects);
}

inline void Voice::Emit(float weight, Speed speed, const Emission& emission) const {
  if (blend()) return blend()->Emit(weight, speed, emission);
  const ClipPlayer& player = *clip();
  const bool still = player.clock == ClipPlayer::Clock::kStopped ||
                     (player.clock == ClipPlayer::Clock::kOwn && player.playhead.resting(speed));
  Emission own = emission;
  own.in_place |= player.matched;
  player.playhead.Emit(weight, still ? 0 : speed.factor(), own);
}

}  // namespace posed
