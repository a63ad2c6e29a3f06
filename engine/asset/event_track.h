#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/core/time.h"

namespace posed {

// All that a delivered event needs of its clip or its state machine. Events can be kept for long,
// and must not keep a deleted clip's frames in memory.
struct EventWords {
  std::string name;
  std::vector<Payload> payloads;
};

// A clip's markers and windows on the engine's clock.
class EventTrack {
 public:
  // How many windows may be open at one time, which bounds what a seek can deliver.
  static constexpr int kMaxOpenWindows = 64;

  struct Edge {
    enum class Kind : uint8_t { kMarker, kStart, kEnd };

    Time time;
    uint32_t index;  // Among the clip's events.
    Kind kind;
  };

  struct Window {
    Time start, end;
    uint32_t index;

    // Playback that stands on an edge has passed it.
    bool Holds(Time time, bool backwards) const {
      return backwards ? start < time && time <= end : start <= time && time < end;
    }
  };

  static Result<EventTrack> Create(const Clip& clip, Time period);

  const std::shared_ptr<const EventWords>& words() const { return words_; }

  // In time order, and at equal times in the order they were made.
  std::span<const Edge> edges() const { return edges_; }
  std::span<const Window> windows() const { return windows_; }

  // The edges met on the way from one time to another, in either direction: with those at `to`, and
  // without those at `from` unless asked. They are in the order of edges() even so.
  std::span<const Edge> Between(Time from, Time to, bool with_from = false) const;

 private:
  std::vector<Edge> edges_;
  std::shared_ptr<const EventWords> words_;
  std::vector<Window> windows_;
};

}  // namespace posed
