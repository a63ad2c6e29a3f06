#pragma once

#include <cstdint>
#include <optional>

#include "client/cli/script/pattern.h"
#include "client/cli/script/script.h"

namespace posed::cli {

// Told of everything in the order that it happens.
class RunListener {
 public:
  virtual ~RunListener() = default;

  virtual void OnEvent(const v1::Event& event) = 0;
  virtual void OnCommand(uint64_t tick, const v1::Command& command,
                         const v1::CommandResult& result) = 0;
  // Of an expectation that holds.
  virtual void OnReading(uint64_t tick, uint64_t actor, const Reading& reading) = 0;
};

struct RunReport {
  uint64_t tick = 0;  // Where it ended.
  uint64_t checks = 0;
  Status status;
  std::optional<uint64_t> actor;  // The one that the failure concerns.
};

// A run keeps its events, to count them.
inline constexpr size_t kMaxRunEvents = 250'000;

// Runs to the end, the first difference or an interrupt. `backend` is new, at the script's rate.
RunReport RunScript(const Script& script, Backend& backend, RunListener& listener);

}  // namespace posed::cli
