#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/asset/animation.h"

namespace posed {

// Names one playback of one actor. Handles are not reused.
enum class Handle : uint32_t { kNone = 0 };

// proto/posed/v1/event.proto describes each.
enum class EventKind : uint8_t {
  kMarker,
  kWindowOpened,
  kWindowClosed,
  kLooped,
  kFinished,
  kSkipped,
  kStateEntered,
  kStateLeft,
  kOneShotEnded,
};

// No later edit of its clip can change it.
struct Event {
  EventKind kind = EventKind::kMarker;
  bool interrupted = false;
  Handle handle = Handle::kNone;
  uint32_t index = 0;  // Of the marker or window among the clip's events, or of the state.
  float weight = 0;
  Time time{};  // On the clip's own timeline.
  uint64_t skipped = 0;
  std::shared_ptr<const EventWords> words{};   // Of its clip, or for a state of its machine.
  std::shared_ptr<const std::string> layer{};  // Null unless it came from one.

  bool of_state() const {
    return kind == EventKind::kStateEntered || kind == EventKind::kStateLeft;
  }
  const std::string& state() const { return std::get<std::string>(words->payloads[index]); }

  // Null unless it is of a marker or a window.
  const Payload* payload() const {
    return kind <= EventKind::kWindowClosed ? &words->payloads[index] : nullptr;
  }
};

using Events = std::vector<Event>;

// Where a playback stands among its clip's windows, which tells which of them are open.
struct WindowPlace {
  std::shared_ptr<const Animation> animation;
  Time time{};
  Handle handle = Handle::kNone;
  bool backwards = false;
};

}  // namespace posed
