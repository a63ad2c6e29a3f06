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

void Traffic::Add(const Traffic& other) {
  frames += other.frames;
  poses += other.poses;
  bytes += other.bytes;
  events += other.events;
  events_lost += other.events_lost;
  events_duplicated += other.events_duplicated;
  decode_errors.Add(other.decode_errors);
  broken_streams.Add(other.broken_streams);
}

}  // namespace posed::cli
