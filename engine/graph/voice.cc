#include "engine/graph/voice.h"

namespace posed {
namespace {

double PartOfPass(const Playhead& playhead, Time time) {
  if (playhead.period() == Time::zero()) return 0;
  return static_cast<double>(time.count()) / static_cast<double>(playhead.period().count());
}

}  // namespace

double Voice::Passes() const {
  if (blend()) return blend()->passes();
  const Moment moment = clip()->playhead.moment();
  return static_cast<double>(moment.pass) + PartOfPass(clip()->playhead, moment.offset);
}

double Voice::Phase() const {
  return blend() ? blend()->phase() : PartOfPass(clip()->playhead, clip()->playhead.time());
}

void Voice::Advance(Time step, Speed speed, Presence presence, Effects& effects) {
  if (blend()) return blend()->Advance(step, speed, presence, effects);
  ClipPlayer& player = *clip();
  presence.heard &= player.clock != ClipPlayer::Clock::kStopped;
  player.playhead.Advance(player.clock == ClipPlayer::Clock::kOwn ? step : Time::zero(), speed,
                          presence, effects);
}

void Voice::Emit(float weight, Speed speed, const Emission& emission) const {
  if (blend()) return blend()->Emit(weight, speed, emission);
  const ClipPlayer& player = *clip();
  const bool still = player.clock == ClipPlayer::Clock::kStopped ||
                     (player.clock == ClipPlayer::Clock::kOwn && player.playhead.resting(speed));
  player.playhead.Emit(weight, still ? 0 : speed.factor(), emission);
}

void Voice::Silence(float weight, Events& events) {
  blend() ? blend()->Silence(weight, events) : clip()->playhead.Silence(weight, events);
}

void Voice::Hash(Hasher& hasher) const {
  hasher.Add(speed_).Add(weight_at_start_);
  if (blend()) return blend()->Hash(hasher);
  clip()->playhead.Hash(hasher);
  hasher.Add(clip()->clock).Add(clip()->shift).Add(clip()->shift_velocity);
}

}  // namespace posed
