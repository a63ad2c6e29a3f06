#pragma once

#include <algorithm>

#include "engine/core/hash.h"
#include "engine/core/stored.h"
#include "engine/graph/event.h"

namespace posed {

// One step of playback.
struct Passage {
  Moment from;
  Moment to;
  bool backwards = false;
  bool first = false;  // Nothing was played before it.
};

// The playback that events are told for, and where they go.
struct Speaker {
  const Animation& animation;
  Loop loop;
  Handle handle;
  float weight;
  Events& out;
};

// Turns one playback's movements into events. It need not remember which windows are open: they
// are those that hold its place, as long as it is heard.
class EventCursor {
 public:
  // A step that would pass either of these tells only how many events it had.
  static constexpr uint64_t kMaxWrapsInAStep = 16;
  static constexpr uint64_t kMaxEventsInAStep = 256;

  bool heard() const { return heard_; }
  bool backwards() const { return backwards_; }

  void Play(const Passage& passage, const Speaker& speaker) {
    if (!Uneventful(passage, speaker)) Walk(passage, speaker);
  }

  // No markers. Windows that it leaves are interrupted, and those that it lands in open.
  void Jump(Time from, Time to, const Speaker& speaker) const;

  // Interrupts the open windows. The next Play opens those that it starts in.
  void Silence(Time at, const Speaker& speaker);

  void Hash(Hasher& hasher) const { hasher.Add(heard_).Add(backwards_); }

 private:
  // Most ticks of most clips have nothing to tell.
  bool Uneventful(const Passage& passage, const Speaker& speaker) const {
    if (heard_ && passage.from == passage.to) return true;
    const auto [pass, to] = passage.to;
    if (!heard_ || pass != passage.from.pass || to == Time::zero() ||
        to == speaker.animation.timeline().period()) {
      return false;
    }
    const std::span<const EventTrack::Edge> edges = speaker.animation.events().edges();
    if (edges.empty()) return true;
    if (backwards_ || passage.backwards || speaker.loop == Loop::kPingPong) return false;
    const auto next =
        std::ranges::upper_bound(edges, passage.from.offset, {}, &EventTrack::Edge::time);
    return next == edges.end() || next->time > to;
  }

  void Walk(const Passage& passage, const Speaker& speaker);

  bool heard_ = false;
  bool backwards_ = false;  // On the clip's own timeline.

  POSED_STORED(heard_, backwards_);
};

}  // namespace posed
