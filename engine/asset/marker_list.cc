#include "engine/asset/marker_list.h"

namespace posed {

Result<std::vector<uint32_t>> ListMarkers(const Animation& animation, std::optional<Time> from,
                                          Time to, Loop loop) {
  std::vector<uint32_t> markers;
  if (animation.events().edges().empty()) return markers;
  const Timeline& timeline = animation.timeline();
  const Time period = timeline.period();
  const Moment last = timeline.Locate(to, loop);
  Moment at = from ? timeline.Locate(*from, loop) : Moment{};
  const bool backwards = last < at;
  if (!from && backwards) at = {-1, period};  // What is played backwards begins at the end.

  const Time exit = backwards ? Time::zero() : period;
  size_t met = 0;
  for (bool enters = !from;; enters = loop == Loop::kRepeat) {
    const Time start = timeline.TimeAt(at, loop);
    const Time end = timeline.TimeAt(at.pass == last.pass ? last : Moment{at.pass, exit}, loop);
    const auto edges = animation.events().Between(start, end, enters);
    met += edges.size();
    if (met > kMaxListedEdges) {
      return OverLimit("the interval holds more than the limit of {} events", kMaxListedEdges);
    }
    const bool reversed = backwards != Timeline::IsReversed(at.pass, loop);
    for (size_t i = 0; i < edges.size(); ++i) {
      const EventTrack::Edge& edge = edges[reversed ? edges.size() - 1 - i : i];
      if (edge.kind == EventTrack::Edge::Kind::kMarker) markers.push_back(edge.index);
    }
    if (at.pass == last.pass) return markers;
    at = {at.pass + (backwards ? -1 : 1), period - exit};
  }
}

}  // namespace posed
