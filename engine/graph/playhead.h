#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/effects.h"
#include "engine/graph/emission.h"
#include "engine/graph/event_cursor.h"

namespace posed {

// How much a playhead counts on one tick.
struct Presence {
  float weight = 1;
  bool heard = true;  // Whether it fires events, provided that it has any weight.
};

// A place in one animation. As it moves it yields events, root motion and writes to fields.
class Playhead {
 public:
  Playhead() = default;  // See POSED_STORED.
  // With no `start`, at the beginning; or at the end of a clip that plays once and backwards.
  Playhead(std::shared_ptr<const Animation> animation, Handle handle, Loop loop, bool backwards,
           std::optional<Time> start);

  const Animation& animation() const { return *animation_; }
  const std::shared_ptr<const Animation>& shared_animation() const { return animation_; }
  Handle handle() const { return handle_; }
  Loop loop() const { return loop_; }
  Moment moment() const { return moment_; }
  Time period() const { return animation_->timeline().period(); }

  // On the clip's own timeline.
  Time time() const { return animation_->timeline().TimeAt(moment_, loop_); }

  // Whether any tick has passed since it was made.
  bool started() const { return started_; }

  // Whether it plays once, and has nowhere further to go.
  bool Finished(bool backwards) const {
    return loop_ == Loop::kOnce && moment_.offset == (backwards ? Time::zero() : period());
  }

  // Whether it had finished before the last tick.
  bool resting(Speed speed) const { return !moved_ && Finished(speed.backwards()); }

  // The same pass and the same part of it as `other`, whose period is not zero.
  Moment InPhaseWith(const Playhead& other) const;

  void Advance(Time step, Speed speed, Presence presence, Effects& effects) {
    const Moment to = animation_->timeline().Advance(moment_, speed.Scale(step, carry_), loop_);
    PlayTo(to, speed.backwards(), presence, effects);
  }

  // `backwards` matters only where it does not move.
  void PlayTo(Moment to, bool backwards, Presence presence, Effects& effects);

  // Neither fires markers or yields root motion.
  void Seek(Time playback, float weight, Events& events);
  void Seek(Moment to, float weight, Events& events);

  // Call this before dropping it, so that its windows close.
  void Silence(float weight, Events& events);

  // `rate` is its speed.
  void Emit(float weight, double rate, const Emission& emission) const {
    emission.book.KeepAlive(animation_);
    emission.Add(*animation_, emission.glance == Glance::kNow ? time() : Glanced(rate, emission),
                 weight);
  }

  void ListWindows(std::vector<WindowPlace>& out) const {
    if (!cursor_.heard() || animation_->events().windows().empty()) return;
    out.push_back({animation_, time(), handle_, cursor_.backwards()});
  }

  void Hash(Hasher& hasher) const;

 private:
  Time Glanced(double rate, const Emission& emission) const;
  Speaker AsSpeaker(float weight, Events& events) const {
    return {*animation_, loop_, handle_, weight, events};
  }

  std::shared_ptr<const Animation> animation_;
  Moment moment_;
  int32_t carry_ = 0;  // For Speed::Scale.
  Handle handle_ = Handle::kNone;
  Loop loop_ = Loop::kOnce;
  bool started_ = false;
  bool moved_ = false;  // On the last tick.
  bool fresh_ = true;   // It has neither moved nor been heard, so its beginning is still to come.
  EventCursor cursor_;

  POSED_STORED(animation_, moment_, carry_, handle_, loop_, started_, moved_, fresh_, cursor_);
};

}  // namespace posed
