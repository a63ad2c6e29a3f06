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

// Of the steps of a stepped world.
struct StepReport {
  std::vector<double> latencies_ms;  // From sending each to having its reply.
  uint64_t overruns = 0;             // Those that were answered after the next was due.
  uint64_t shots = 0;
  uint64_t hits = 0;
  Faults wrong_answers;
};

// Times between one update of an actor in view and the next, in ticks.
struct Waits {
  uint64_t count = 0;
  uint64_t sum = 0;
  uint64_t longest = 0;  // Of those that have not ended, too.

  void Add(const Waits& other);
};

struct Staleness {
  Waits near;
  Waits far;
};

// What came over a stream.
struct Volume {
  uint64_t frames = 0;
  uint64_t poses = 0;
  uint64_t bytes = 0;
  uint64_t events = 0;
  uint64_t in_view = 0;  // Actors, summed over the frames.

  void Add(const Volume& other);
};

// What one subscriber received, or all of them together.
struct Traffic {
  Volume warm_up;  // Before the measured time.
  Volume measured;
  Staleness staleness;

  // These are of the whole run.
  uint64_t poses_unevaluated = 0;  // Recipes that came before their packs.
  uint64_t events_lost_silently = 0;
  uint64_t events_duplicated = 0;
  uint64_t gap_notices = 0;
  uint64_t events_in_gaps = 0;
  uint64_t events_excused = 0;  // Those in the gaps of subscribers that were told to stall.
  uint64_t reconnects = 0;
  double longest_reconnect = 0;  // Seconds from dropping a stream to the first frame of the next.
  Faults decode_errors;
  Faults broken_streams;

  uint64_t events_lost() const { return events_lost_silently + events_in_gaps - events_excused; }

  void Add(const Traffic& other);
};

// Of the frames that a stream's rate promises.
struct Attendance {
  uint64_t due = 0;
  uint64_t missed = 0;
};

// Adds the frames that were due after tick `from` and up to tick `to`. A `rate` of 0 is every tick.
void AddAttendance(std::span<const Stamp> frames, uint64_t from, uint64_t to, uint32_t rate,
                   uint32_t tick_rate, Attendance& attendance);

}  // namespace posed::cli
