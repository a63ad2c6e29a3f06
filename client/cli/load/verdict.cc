#include "client/cli/load/verdict.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/cli/output/units.h"

namespace posed::cli {
namespace {

constexpr double kSaturated = 0.9;  // Of a thread or a machine.
constexpr double kRoomy = 0.5;      // Of the daemon's threads.
constexpr double kManyLateBatches = 0.05;
constexpr double kManyMissedPercent = 1;

void AddFaults(const LoadReport& report, std::vector<Miss>& misses) {
  const auto refuse = [&](const Faults& faults, const char* name, std::string_view noun,
                          bool wrong_data) {
    if (faults.count == 0) return;
    misses.push_back({name,
                      fmt::format("{}; the first: {}", Counted(faults.count, noun), faults.first),
                      wrong_data});
  };
  const Traffic& traffic = report.traffic;
  refuse(traffic.decode_errors, "decode_errors", "decode error", true);
  refuse(traffic.broken_streams, "streams_broken", "broken stream", false);
  refuse(report.failed_commands, "commands_failed", "failed command", false);
  if (report.steps) refuse(report.steps->wrong_answers, "answers_wrong", "wrong answer", true);
  if (traffic.events_lost() > 0) {
    misses.push_back(
        {"events_lost",
         fmt::format("{} lost, {} of them silently", Counted(traffic.events_lost(), "event"),
                     traffic.events_lost_silently),
         traffic.events_lost_silently > 0});
  }
  if (traffic.events_duplicated > 0) {
    misses.push_back(
        {"events_duplicated", Counted(traffic.events_duplicated, "event") + " duplicated", true});
  }
  if (const uint32_t behind = report.stall.stalled - report.stall.recovered; behind > 0) {
    misses.push_back({"stall", Counted(behind, "stalled subscriber") + " never caught up"});
  }
}

void AddPoseMisses(const LoadPlan& plan, const LoadReport& report, std::vector<Miss>& misses) {
  const std::optional<double> error_mm = report.ErrorMm();
  if (report.traffic.measured.frames == 0) {
    misses.push_back({"frames", "no frame came"});
  } else if (!error_mm) {
    misses.push_back(
        {"poses_compared", "no streamed pose could be compared with the daemon's own"});
  } else if (!std::isfinite(*error_mm)) {
    misses.push_back({"--error-mm", "a pose was short or not finite", true});
  } else if (*error_mm > plan.error_mm) {
    misses.push_back(
        {"--error-mm",
         fmt::format("a pose was off by {:g} mm, and --error-mm is {:g}", *error_mm, plan.error_mm),
         true});
  }
  if (plan.encoding != "compact" && report.audit.inexact > 0) {
    misses.push_back({"poses_inexact",
                      Counted(report.audit.inexact, "local pose") + " differed from the daemon's",
                      true});
  }
}

void AddThresholds(const LoadPlan& plan, const LoadReport& report, std::vector<Miss>& misses) {
  const auto check = [&](const char* flag, std::string_view figure, std::optional<double> value,
                         std::optional<double> most) {
    if (!most || (value && *value <= *most)) return;
    const std::string found = value ? fmt::format("{:g}", *value) : "not measured";
    misses.push_back({flag, fmt::format("{} was {}, and {} is {:g}", figure, found, flag, *most)});
  };
  const Thresholds& most = plan.most;
  check("--max-overruns", "the count of tick overruns", report.tick_overruns, most.overruns);
  if (plan.subscribers == 0) return;
  check("--max-bytes-per-pose", "the size of a pose", report.BytesPerPose(), most.bytes_per_pose);
  if (report.stall.stalled == plan.subscribers) return;
  check("--max-latency-ms", "the p99 latency", Percentile(report.latencies_ms, 990),
        most.latency_ms);
  check("--max-missed-percent", "the share of frames missed", report.MissedPercent(),
        most.missed_percent);
  Waits waits = report.traffic.staleness.near;
  waits.Add(report.traffic.staleness.far);
  check("--max-stale-ms", "the longest wait for an update", report.LongestMs(waits), most.stale_ms);
}

}  // namespace

std::vector<Miss> Misses(const LoadPlan& plan, const LoadReport& report) {
  std::vector<Miss> misses;
  AddFaults(report, misses);
  if (plan.subscribers > 0) AddPoseMisses(plan, report, misses);
  AddThresholds(plan, report, misses);
  return misses;
}

Status Verdict(std::span<const Miss> misses) {
  if (misses.empty()) return {};
  std::string all;
  for (const Miss& miss : misses) all += (all.empty() ? "" : "; ") + miss.message;
  return Invalid("{}", all);
}

std::vector<std::string> TesterLimits(const LoadPlan& plan, const LoadReport& report) {
  std::vector<std::string> limits;
  const Usage& usage = report.usage;
  const double cores = usage.machine_cores;
  const double ours =
      usage.tester_cores + (usage.shared_machine ? usage.daemon_cores.value_or(0) : 0);
  if (usage.tester_cores >= kSaturated * cores) {
    limits.push_back(
        fmt::format("It used {:.2f} of its {} cores.", usage.tester_cores, usage.machine_cores));
  } else if (ours >= kSaturated * cores) {
    limits.push_back(fmt::format(
        "It shares {} with the daemon, and they saturated the machine: it took {:.2f}, and the "
        "daemon {:.2f}.",
        Counted(usage.machine_cores, "core"), usage.tester_cores, ours - usage.tester_cores));
  } else if (usage.machine_busy >= kSaturated) {
    limits.push_back(fmt::format("Its machine was {:.0f}% busy, and the test took only {:.0f}%.",
                                 100 * *usage.machine_busy, 100 * ours / cores));
  }
  if (report.busiest_reader_cores >= kSaturated) {
    limits.push_back(fmt::format("A subscriber's thread was busy for {:.0f}% of the time.",
                                 100 * std::min(report.busiest_reader_cores, 1.0)));
  }
  if (static_cast<double>(report.late_batches) >
      kManyLateBatches * static_cast<double>(report.batches)) {
    limits.push_back(
        fmt::format("It woke late to send {} of {} batches.", report.late_batches, report.batches));
  }
  // A storm loses frames by itself.
  const bool daemon_had_room = report.tick_overruns == 0 && usage.daemon_cores &&
                               *usage.daemon_cores < kRoomy * usage.daemon_threads;
  if (daemon_had_room && !plan.reconnect_every && report.MissedPercent() > kManyMissedPercent) {
    limits.push_back(fmt::format(
        "Its readers, or the network, missed {:.1f}% of the frames while the daemon had room.",
        *report.MissedPercent()));
  }
  return limits;
}

}  // namespace posed::cli
