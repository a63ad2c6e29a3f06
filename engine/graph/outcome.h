#pragma once

#include <memory>
#include <vector>

#include "engine/graph/event.h"

namespace posed {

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
