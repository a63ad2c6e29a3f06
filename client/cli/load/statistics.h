#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/clock.h"

namespace posed::cli {

// Something that happened at a time and concerns a tick: a batch sent, or a frame received.
struct Stamp {
  uint64_t tick = 0;
  Clock::time_point time;
};

// Adds, for each batch, the milliseconds until the first frame at or after its tick, if one came.
// `frames` are in order of tick.
void AddLatencies(std::span<const Stamp> batches, std::span<const Stamp> frames,
                  std::vector<double>& milliseconds);

// The least of the values that `thousandths` of them do not exceed. `sorted` may be empty.
std::optional<double> Percentile(std::span<const double> sorted, size_t thousandths);

// How often something went wrong, and what it was the first time.
struct Faults {
  uint64_t count = 0;
  std::string first;

  void Add(std::string_view message, uint64_t times = 1);
  void Add(const Faults& other) { Add(other.first, other.count); }
};

// What one subscriber received, or all of them together.
struct Traffic {
  uint64_t frames = 0;
  uint64_t poses = 0;
  uint64_t bytes = 0;
  uint64_t events = 0;
  uint64_t events_lost = 0;
  uint64_t events_duplicated = 0;
  Faults decode_errors;
  Faults broken_streams;

  void Add(const Traffic& other);
};

}  // namespace posed::cli
