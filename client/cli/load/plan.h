#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace posed::cli {

// A run fails if it passes one of these.
struct Thresholds {
  std::optional<double> latency_ms;  // The 99th percentile.
  std::optional<double> bytes_per_pose;
  std::optional<uint64_t> overruns;
  std::optional<double> missed_percent;
  std::optional<double> stale_ms;

  bool operator==(const Thresholds&) const = default;
};

// What a load test is asked to do.
struct LoadPlan {
  std::string scenario;
  std::string encoding = "float";
  uint32_t actors = 0;  // Their ids are from 1 to this.
  uint32_t subscribers = 0;
  double seconds = 0;
  double warm_up = 0;                     // Seconds of the same load before those.
  std::optional<std::string> asset_file;  // By default, the mannequin.
  std::optional<double> scale;
  std::vector<std::string> clips;
  uint64_t seed = 1;
  bool keep = false;

  double error_mm = 1;
  uint32_t rate = 0;  // Frames a second. Zero is every tick.
  double kbits = 0;   // Each subscriber's budget, a second. Zero is none.
  double radius = 0;  // Metres that a viewer sees. Zero is every actor.

  uint32_t stalled = 0;  // How many of the subscribers.
  double stall_seconds = 0;
  std::optional<double> reconnect_every;  // Seconds.

  Thresholds most;

  // It is the one scenario whose world is stepped.
  bool shooter() const { return scenario == "shooter"; }
};

}  // namespace posed::cli
