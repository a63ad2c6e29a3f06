#include "engine/asset/event_track.h"

#include <algorithm>

namespace posed {

Result<EventTrack> EventTrack::Create(const Clip& clip, Time period) {
  const std::vector<ClipEvent>& events = clip.events;
  const auto words = std::make_shared<EventWords>(EventWords{clip.name, {}});
  EventTrack track;
  track.words_ = words;
  for (uint32_t index = 0; index < events.size(); ++index) {
    const ClipEvent& event = events[index];
    words->payloads.push_back(event.payload);
    const Time start = std::min(FromSeconds(event.time), period);
    track.edges_.push_back({start, index, event.end ? Edge::Kind::kStart : Edge::Kind::kMarker});
    if (!event.end) continue;
    const Time end = std::clamp(FromSeconds(*event.end), start, period);
    track.edges_.push_back({end, index, Edge::Kind::kEnd});
    track.windows_.push_back({start, end, index});
  }
  std::ranges::stable_sort(track.edges_, {}, &Edge::time);

  int open = 0;
  for (const Edge& edge : track.edges_) {
    open += edge.kind == Edge::Kind::kStart ? 1 : edge.kind == Edge::Kind::kEnd ? -1 : 0;
    if (open > kMaxOpenWindows) {
      return OverLimit("more than {} windows are open at {} s", kMaxOpenWindows,
                       ToSeconds(edge.time));
    }
  }
  return track;
}

std::span<const EventTrack::Edge> EventTrack::Between(Time from, Time to, bool with_from) const {
  if (!with_from) {
    if (from == to) return {};
    from += Time(from < to ? 1 : -1);
  }
  const auto first = std::ranges::lower_bound(edges_, std::min(from, to), {}, &Edge::time);
  return {first,
          std::ranges::upper_bound(first, edges_.end(), std::max(from, to), {}, &Edge::time)};
}

}  // namespace posed
