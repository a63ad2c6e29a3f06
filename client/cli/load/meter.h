#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <thread>

#include "client/cli/clock.h"
#include "posed/client/client.h"

namespace posed::cli {

// The counters of both processes, and of the tester's machine, at one moment.
struct Gauges {
  Clock::time_point time;
  double tester_cpu = 0;  // Seconds.
  // Of all the machine's processors, in the kernel's own unit. Zero where it does not tell.
  uint64_t machine_total = 0;
  uint64_t machine_idle = 0;
  std::optional<v1::GetDaemonResponse> daemon;  // If it answered.
};

Gauges ReadGauges(const client::Client& client);

// Over a stretch of time. Processor time is in cores: seconds of it in a second.
struct Usage {
  double tester_cores = 0;
  std::optional<double> daemon_cores;
  uint32_t daemon_threads = 0;
  uint32_t machine_cores = 1;          // Those that the tester may use.
  std::optional<double> machine_busy;  // From 0 to 1, whoever kept it so.
  bool shared_machine = false;
};

Usage UsageBetween(const Gauges& first, const Gauges& last, std::string_view daemon_address);

// The seconds of processor time that a thread has used, or 0 once it has ended.
double CpuOf(std::jthread& thread);

}  // namespace posed::cli
