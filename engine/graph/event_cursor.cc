#include "engine/graph/event_cursor.h"

#include <cstdlib>
#include <optional>

namespace posed {
namespace {

using Edge = EventTrack::Edge;

struct Place {
  Time time;
  bool backwards;
};

// The part of a passage that lies in one pass, on the clip's own timeline.
struct Piece {
  Time from, to;
  bool backwards;
  bool enters;   // It comes in from outside the clip, so what lies at `from` is met too.
  bool arrives;  // It reaches the end of its pass.
  std::span<const Edge> edges;

  uint64_t events() const { return edges.size() + (arrives ? 1 : 0); }
};

Event& Tell(const Speaker& speaker, EventKind kind, Time time, uint32_t index = 0) {
  return speaker.out.emplace_back(Event{.kind = kind,
                                        .handle = speaker.handle,
                                        .index = index,
                                        .weight = speaker.weight,
                                        .time = time,
                                        .words = speaker.animation.events().words()});
}

// Closes the windows that hold only `before`, then opens those that hold only `after`.
void MoveWindows(std::optional<Place> before, std::optional<Place> after, bool interrupted,
                 const Speaker& speaker) {
  const auto holds = [](const EventTrack::Window& window, const std::optional<Place>& place) {
    return place && window.Holds(place->time, place->backwards);
  };
  const std::span<const EventTrack::Window> windows = speaker.animation.events().windows();
  for (const EventTrack::Window& window : windows) {
    if (!holds(window, before) || holds(window, after)) continue;
    Tell(speaker, EventKind::kWindowClosed, before->time, window.index).interrupted = interrupted;
  }
  for (const EventTrack::Window& window : windows) {
    if (holds(window, before) || !holds(window, after)) continue;
    Tell(speaker, EventKind::kWindowOpened, after->time, window.index);
  }
}

// A passage, cut at its wraps.
class Route {
 public:
  Route(const Passage& passage, const Speaker& speaker)
      : passage_(passage),
        timeline_(speaker.animation.timeline()),
        track_(speaker.animation.events()),
        loop_(speaker.loop) {
    if (!passage.first) return;
    // What is played backwards begins at the end. A loop does so by running back over a wrap.
    const Time period = timeline_.period();
    if (passage.backwards && loop_ != Loop::kOnce && passage.from == Moment{} &&
        passage.to < Moment{}) {
      passage_.from = {-1, period};
      from_beginning_ = true;
    } else {
      const bool from_end = passage.backwards && (loop_ == Loop::kOnce || period == Time::zero());
      from_beginning_ = passage.from == Moment{0, from_end ? period : Time::zero()} &&
                        from_end == passage.backwards;
    }
  }

  uint64_t size() const { return 1 + std::abs(passage_.to.pass - passage_.from.pass); }

  Piece operator[](uint64_t index) const {
    const bool backwards = passage_.backwards;
    const int64_t pass = passage_.from.pass + static_cast<int64_t>(index) * (backwards ? -1 : 1);
    const Time period = timeline_.period();
    const Time exit = backwards ? Time::zero() : period;
    const Time from = index == 0 ? passage_.from.offset : period - exit;
    const Time to = pass == passage_.to.pass ? passage_.to.offset : exit;
    // A ping-pong turns on the spot, and must not meet what lies there twice.
    const bool enters = index == 0 ? from_beginning_ : loop_ == Loop::kRepeat;
    Piece piece{.from = timeline_.TimeAt({pass, from}, loop_),
                .to = timeline_.TimeAt({pass, to}, loop_),
                .backwards = backwards != Timeline::IsReversed(pass, loop_),
                .enters = enters,
                .arrives = to == exit && (from != to || (enters && loop_ == Loop::kOnce))};
    piece.edges = track_.Between(piece.from, piece.to, enters);
    return piece;
  }

  // The passes between the first and the last are all alike, or of two kinds by turns.
  uint64_t CountEvents() const {
    if (size() == 1) return (*this)[0].events();
    const uint64_t middle = size() - 2;
    uint64_t count = (*this)[0].events() + (*this)[size() - 1].events();
    if (middle > 0) count += (*this)[1].events() * (middle - middle / 2);
    if (middle > 1) count += (*this)[2].events() * (middle / 2);
    return count;
  }

 private:
  Passage passage_;
  const Timeline& timeline_;
  const EventTrack& track_;
  Loop loop_;
  bool from_beginning_ = false;
};

void TellEdges(const Piece& piece, const Speaker& speaker) {
  for (size_t i = 0; i < piece.edges.size(); ++i) {
    const Edge& edge = piece.edges[piece.backwards ? piece.edges.size() - 1 - i : i];
    const bool opens = (edge.kind == Edge::Kind::kStart) != piece.backwards;
    const EventKind kind = edge.kind == Edge::Kind::kMarker ? EventKind::kMarker
                           : opens                          ? EventKind::kWindowOpened
                                                            : EventKind::kWindowClosed;
    Tell(speaker, kind, edge.time, edge.index);
  }
}

}  // namespace

void EventCursor::Walk(const Passage& passage, const Speaker& speaker) {
  const Route route(passage, speaker);
  const Piece first = route[0];
  if (!heard_ && !first.enters) MoveWindows({}, Place{first.from, first.backwards}, false, speaker);
  if (!heard_) backwards_ = first.backwards;
  heard_ = true;
  if (passage.from == passage.to && !first.enters) return;

  const EventKind ending = speaker.loop == Loop::kOnce ? EventKind::kFinished : EventKind::kLooped;
  if (const uint64_t count = route.CountEvents();
      count > kMaxEventsInAStep || route.size() - 1 > kMaxWrapsInAStep) {
    const Piece last = route[route.size() - 1];
    const bool finishes = last.arrives && ending == EventKind::kFinished;
    Tell(speaker, EventKind::kSkipped, last.to).skipped = count - (finishes ? 1 : 0);
    MoveWindows(first.enters ? std::nullopt : std::optional(Place{first.from, backwards_}),
                Place{last.to, last.backwards}, true, speaker);
    if (finishes) Tell(speaker, ending, last.to);
    backwards_ = last.backwards;
    return;
  }

  for (uint64_t i = 0; i < route.size(); ++i) {
    const Piece piece = i == 0 ? first : route[i];
    if (!piece.enters && piece.backwards != backwards_) {
      MoveWindows(Place{piece.from, backwards_}, Place{piece.from, piece.backwards}, false,
                  speaker);
    }
    backwards_ = piece.backwards;
    TellEdges(piece, speaker);
    if (piece.arrives) Tell(speaker, ending, piece.to);
  }
}

void EventCursor::Jump(Time from, Time to, const Speaker& speaker) const {
  if (heard_) MoveWindows(Place{from, backwards_}, Place{to, backwards_}, true, speaker);
}

void EventCursor::Silence(Time at, const Speaker& speaker) {
  if (heard_) MoveWindows(Place{at, backwards_}, {}, true, speaker);
  heard_ = false;
}

}  // namespace posed
