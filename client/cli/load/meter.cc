#include "client/cli/load/meter.h"

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

#include <pthread.h>
#include <sched.h>

namespace posed::cli {
namespace {

double ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

uint32_t UsableCores() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? std::max(CPU_COUNT(&set), 1) : 1;
}

bool IsLocal(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("localhost:") ||
         address.starts_with("[::1]") || address.starts_with("unix:");
}

}  // namespace

Gauges ReadGauges(const client::Client& client) {
  Gauges gauges;
  if (auto daemon = client.GetDaemon({})) gauges.daemon = *std::move(daemon);
  gauges.time = Clock::now();
  gauges.tester_cpu = ReadClock(CLOCK_PROCESS_CPUTIME_ID);

  // Its first line sums user, nice, system, idle, iowait, irq, softirq and steal.
  std::ifstream stat("/proc/stat");
  std::string label;
  stat >> label;
  uint64_t count = 0;
  for (int column = 0; column < 8 && stat >> count; ++column) {
    gauges.machine_total += count;
    if (column == 3 || column == 4) gauges.machine_idle += count;
  }
  return gauges;
}

Usage UsageBetween(const Gauges& first, const Gauges& last, std::string_view daemon_address) {
  Usage usage{.machine_cores = UsableCores(), .shared_machine = IsLocal(daemon_address)};
  const double seconds = Seconds(last.time - first.time);
  if (seconds > 0) usage.tester_cores = (last.tester_cpu - first.tester_cpu) / seconds;
  if (first.daemon && last.daemon &&
      last.daemon->uptime_seconds() > first.daemon->uptime_seconds()) {
    usage.daemon_cores = (last.daemon->cpu_seconds() - first.daemon->cpu_seconds()) /
                         (last.daemon->uptime_seconds() - first.daemon->uptime_seconds());
    usage.daemon_threads = last.daemon->threads();
  }
  if (last.machine_total > first.machine_total && last.machine_idle >= first.machine_idle) {
    usage.machine_busy = 1 - static_cast<double>(last.machine_idle - first.machine_idle) /
                                 static_cast<double>(last.machine_total - first.machine_total);
  }
  return usage;
}

double CpuOf(std::jthread& thread) {
  clockid_t clock{};
  return pthread_getcpuclockid(thread.native_handle(), &clock) == 0 ? ReadClock(clock) : 0;
}

}  // namespace posed::cli
