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
  if (matched()) return 0;
  return blend() ? blend()->phase() : PartOfPass(clip()->playhead, clip()->playhead.time());
}

void Voice::Silence(float weight, Events& events) {
  blend() ? blend()->Silence(weight, events) : clip()->playhead.Silence(weight, events);
}

void Voice::Hash(Hasher& hasher) const {
  hasher.Add(speed_).Add(weight_at_start_);
  if (blend()) return blend()->Hash(hasher);
  clip()->playhead.Hash(hasher);
  hasher.Add(clip()->clock).Add(clip()->matched).Add(clip()->turn_rate).Add(clip()->root_velocity);
  hasher.Add(clip()->shift).Add(clip()->shift_velocity);
}

}  // namespace posed
