#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/graph/event.h"

namespace posed {

// Why the rules can turn a command down. Snapshots store a place in the list, so it only grows.
inline constexpr const char* kOneShotPlaying = "another one-shot is playing";
inline constexpr const char* kLayerOccupied = "the layer is occupied";
inline constexpr const char* kNothingBound = "the clip has no track that this actor can take";
inline constexpr std::array kReasonsToDecline = {kOneShotPlaying, kLayerOccupied, kNothingBound};

// What became of a command that was no error.
struct Outcome {
  Handle handle = Handle::kNone;   // Of what it started or registered.
  const char* declined = nullptr;  // Why the rules turned it down, if they did.
  std::shared_ptr<const std::vector<Binding::Dropped>> unbound{};  // For ApplyClip.
};

inline Result<Outcome> ToOutcome(Status status) {
  POSED_TRY(std::move(status));
  return Outcome{};
}

inline Result<Outcome> ToOutcome(Result<Handle> handle) {
  return Outcome{POSED_TRY(std::move(handle))};
}

}  // namespace posed
