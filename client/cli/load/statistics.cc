#include "client/cli/load/statistics.h"

#include <algorithm>

namespace posed::cli {

void AddLatencies(std::span<const Stamp> batches, std::span<const Stamp> frames,
                  std::vector<double>& milliseconds) {
  for (const Stamp& batch : batches) {
    const auto frame = std::ranges::lower_bound(frames, batch.tick, {}, &Stamp::tick);
    if (frame != frames.end()) milliseconds.push_back(Seconds(frame->time - batch.time) * 1000);
  }
}

std::optional<double> Percentile(std::span<const double> sorted, size_t thousandths) {
  if (sorted.empty()) return std::nullopt;
  const size_t rank = (sorted.size() * thousandths + 999) / 1000;
  return sorted[std::max<size_t>(rank, 1) - 1];
}

void Faults::Add(std::string_view message, uint64_t times) {
  if (count == 0) first = message;
  count += times;
}

void Waits::Add(const Waits& other) {
  count += other.count;
  sum += other.sum;
  longest = std::max(longest, other.longest);
}

void Volume::Add(const Volume& other) {
  frames += other.frames;
  poses += other.poses;
  bytes += other.bytes;
  events += other.events;
  in_view += other.in_view;
}

void Traffic::Add(const Traffic& other) {
  warm_up.Add(other.warm_up);
  measured.Add(other.measured);
  staleness.near.Add(other.staleness.near);
  staleness.far.Add(other.staleness.far);
  poses_unevaluated += other.poses_unevaluated;
  events_lost_silently += other.events_lost_silently;
  events_duplicated += other.events_duplicated;
  gap_notices += other.gap_notices;
  events_in_gaps += other.events_in_gaps;
  events_excused += other.events_excused;
  reconnects += other.reconnects;
  longest_reconnect = std::max(longest_reconnect, other.longest_reconnect);
  decode_errors.Add(other.decode_errors);
  broken_streams.Add(other.broken_streams);
}

void AddAttendance(std::span<const Stamp> frames, uint64_t from, uint64_t to, uint32_t rate,
                   uint32_t tick_rate, Attendance& attendance) {
  const uint64_t frame_rate = rate == 0 ? tick_rate : std::min(rate, tick_rate);
  const auto slot_of = [&](uint64_t tick) { return tick * frame_rate / tick_rate; };
  uint64_t filled = slot_of(from);
  attendance.due += slot_of(to) - filled;
  for (const Stamp& frame : frames) {
    const uint64_t slot = slot_of(frame.tick);
    if (slot <= filled || slot > slot_of(to)) continue;
    attendance.missed += slot - filled - 1;
    filled = slot;
  }
  attendance.missed += slot_of(to) - filled;
}

}  // namespace posed::cli
