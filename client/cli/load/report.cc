#include "client/cli/load/report.h"

#include "client/cli/load/verdict.h"
#include "client/cli/output/units.h"

namespace posed::cli {
namespace {

std::optional<double> Ratio(uint64_t part, uint64_t whole, double factor = 1) {
  if (whole == 0) return std::nullopt;
  return factor * static_cast<double>(part) / static_cast<double>(whole);
}

std::optional<double> Times(std::optional<double> value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

std::optional<double> MeanKbits(const LoadPlan& plan, const LoadReport& report) {
  return Ratio(report.traffic.measured.bytes, plan.subscribers, 0.008 / report.seconds);
}

std::optional<double> MeanInView(const LoadReport& report) {
  return Ratio(report.traffic.measured.in_view, report.traffic.measured.frames);
}

std::string Shown(std::optional<double> value, int decimals) {
  return value ? Fixed(*value, decimals) : "-";
}

std::string Shown(const Memory& memory) {
  const auto shown = [](std::optional<uint64_t> bytes) { return bytes ? Bytes(*bytes) : "-"; };
  return fmt::format("{} before, at most {}, {} after", shown(memory.before), shown(memory.peak),
                     shown(memory.after));
}

Json MemoryJson(const Memory& memory) {
  return Json::Object({{"before", memory.before}, {"peak", memory.peak}, {"after", memory.after}});
}

Json LatencyJson(std::span<const double> sorted) {
  return Json::Object({{"p50", Percentile(sorted, 500)},
                       {"p99", Percentile(sorted, 990)},
                       {"p999", Percentile(sorted, 999)},
                       {"max", Percentile(sorted, 1000)},
                       {"samples", sorted.size()}});
}

Json StaleJson(const LoadReport& report) {
  const auto one = [&](const Waits& waits) {
    return Json::Object({{"mean", report.MeanMs(waits)}, {"max", report.LongestMs(waits)}});
  };
  const Staleness& staleness = report.traffic.staleness;
  return Json::Object({{"near", one(staleness.near)}, {"far", one(staleness.far)}});
}

Json StallJson(const StallReport& stall) {
  return Json::Object({{"stalled", stall.stalled},
                       {"recovered", stall.recovered},
                       {"frames_to_current", stall.frames_to_current},
                       {"ms_to_current", Times(stall.seconds_to_current, 1000)},
                       {"resident_bytes", MemoryJson(stall.memory)}});
}

void PrintSteps(const LoadReport& report) {
  const StepReport& steps = *report.steps;
  const auto latency = [&](size_t thousandths) {
    return Shown(Percentile(steps.latencies_ms, thousandths), 3);
  };
  fmt::print("Steps          p50 {} ms, p99 {} ms, at most {} ms, from request to reply\n",
             latency(500), latency(990), latency(1000));
  fmt::print("Shots          {} ({:.0f}/s), {} ({}%), {}\n", steps.shots,
             PerSecond(steps.shots, report.seconds), Counted(steps.hits, "hit"),
             Shown(Ratio(steps.hits, steps.shots, 100), 0),
             Counted(steps.wrong_answers.count, "wrong answer"));
}

void PrintStreams(const LoadPlan& plan, const LoadReport& report) {
  const Traffic& traffic = report.traffic;
  const Volume& volume = traffic.measured;
  const auto rate = [&](uint64_t count) { return PerSecond(count, report.seconds); };
  const auto latency = [&](size_t thousandths) {
    return Shown(Percentile(report.latencies_ms, thousandths), 1);
  };
  fmt::print("Frames         {} ({:.1f}/s for each subscriber), {} missed ({}%)\n", volume.frames,
             rate(volume.frames) / plan.subscribers, report.attendance.missed,
             Shown(report.MissedPercent(), 2));
  fmt::print("Poses          {} ({:.0f}/s), of {} actors in view\n", volume.poses,
             rate(volume.poses), Shown(MeanInView(report), 0));
  fmt::print("Bytes          {} ({}/s), {} a pose as {}\n", Bytes(volume.bytes),
             Bytes(static_cast<uint64_t>(rate(volume.bytes))), Shown(report.BytesPerPose(), 1),
             plan.encoding);
  fmt::print("Each got       {} kbit/s, and at most {}{}\n", Shown(MeanKbits(plan, report), 1),
             Shown(report.most_kbits, 1),
             plan.kbits > 0 ? fmt::format(", on a budget of {:g}", plan.kbits) : "");
  if (plan.encoding == "recipe") {
    fmt::print("Packs          {}, fetched once; {} came before them\n", Bytes(report.pack_bytes),
               Counted(traffic.poses_unevaluated, "recipe"));
  }
  const auto print_waits = [&](std::string_view label, const Waits& waits) {
    if (waits.longest == 0) return;
    fmt::print("{:15}updated every {} ms, and at worst after {} ms\n", label,
               Shown(report.MeanMs(waits), 0), Shown(report.LongestMs(waits), 0));
  };
  print_waits("Near actors", traffic.staleness.near);
  print_waits(plan.radius > 0 ? "Far actors" : "Actors", traffic.staleness.far);
  fmt::print("Events         {}, {} lost silently, {} duplicated, {} in {}\n", volume.events,
             traffic.events_lost_silently, traffic.events_duplicated, traffic.events_in_gaps,
             Counted(traffic.gap_notices, "announced gap"));
  fmt::print("Decode errors  {}\n", traffic.decode_errors.count);
  fmt::print("Pose error     at most {} mm in {} compared{}\n", Shown(report.ErrorMm(), 4),
             Counted(report.audit.compared, "pose"),
             plan.encoding == "compact" ? "" : fmt::format(", {} not exact", report.audit.inexact));
  fmt::print("Latency        p50 {} ms, p99 {} ms, p99.9 {} ms, from command to frame\n",
             latency(500), latency(990), latency(999));
}

void PrintFaults(const LoadPlan& plan, const LoadReport& report) {
  if (const StallReport& stall = report.stall; stall.stalled > 0) {
    fmt::print("Stall          {} for {:g} s; {} current again within {} and {} ms\n",
               Counted(stall.stalled, "subscriber"), plan.stall_seconds, stall.recovered,
               Counted(stall.frames_to_current.value_or(0), "frame"),
               Shown(Times(stall.seconds_to_current, 1000), 0));
    fmt::print("               The daemon held {}\n", Shown(stall.memory));
  }
  if (plan.reconnect_every) {
    fmt::print("Reconnects     {} in {}, the slowest in {:.0f} ms\n", report.traffic.reconnects,
               Counted(report.storms, "storm"), report.traffic.longest_reconnect * 1000);
  }
}

}  // namespace

std::optional<double> LoadReport::BytesPerPose() const {
  return Ratio(traffic.warm_up.bytes + traffic.measured.bytes,
               traffic.warm_up.poses + traffic.measured.poses);
}

std::optional<double> LoadReport::ErrorMm() const { return Times(audit.largest_error, 1000); }

std::optional<double> LoadReport::MissedPercent() const {
  return Ratio(attendance.missed, attendance.due, 100);
}

std::optional<double> LoadReport::LongestMs(const Waits& waits) const {
  return waits.longest == 0 ? std::nullopt : Ratio(waits.longest, tick_rate, 1000);
}

std::optional<double> LoadReport::MeanMs(const Waits& waits) const {
  return Ratio(waits.sum, waits.count * tick_rate, 1000);
}

Json ReportJson(const LoadPlan& plan, const LoadReport& report) {
  const Traffic& traffic = report.traffic;
  const Usage& usage = report.usage;
  Json misses = Json::Array();
  for (const Miss& miss : Misses(plan, report)) misses.Append(miss.name);
  Json json = Json::Object(
      {{"scenario", plan.scenario},
       {"encoding", plan.encoding},
       {"seed", plan.seed},
       {"world", report.world},
       {"actors", plan.actors},
       {"joints", report.joints},
       {"subscribers", plan.subscribers},
       {"seconds", report.seconds},
       {"ticks", report.ticks},
       {"tick_overruns", report.tick_overruns},
       {"tick_work_ms", report.tick_seconds * 1000},
       {"tick_work_ms_max", report.tick_seconds_max * 1000},
       {"batches", report.batches},
       {"batches_late", report.late_batches},
       {"commands", report.commands},
       {"commands_failed", report.failed_commands.count},
       {"frames", traffic.measured.frames},
       {"frames_missed", report.attendance.missed},
       {"frames_missed_percent", report.MissedPercent()},
       {"poses", traffic.measured.poses},
       {"bytes", traffic.measured.bytes},
       {"warm_up",
        Json::Object({{"poses", traffic.warm_up.poses}, {"bytes", traffic.warm_up.bytes}})},
       {"bytes_per_pose", report.BytesPerPose()},
       {"pack_bytes", report.pack_bytes},
       {"kbits_per_second",
        Json::Object({{"mean", MeanKbits(plan, report)}, {"max", report.most_kbits}})},
       {"actors_in_view", MeanInView(report)},
       {"stale_ms", StaleJson(report)},
       {"events", traffic.measured.events},
       {"events_lost", traffic.events_lost()},
       {"events_lost_silently", traffic.events_lost_silently},
       {"events_duplicated", traffic.events_duplicated},
       {"gap_notices", traffic.gap_notices},
       {"events_in_gaps", traffic.events_in_gaps},
       {"decode_errors", traffic.decode_errors.count},
       {"streams_broken", traffic.broken_streams.count},
       {"poses_unevaluated", traffic.poses_unevaluated},
       {"poses_compared", report.audit.compared},
       {"poses_inexact", report.audit.inexact},
       {"pose_error_mm_max", report.ErrorMm()},
       {"latency_ms", LatencyJson(report.latencies_ms)},
       {"daemon", Json::Object({{"cpu_cores", usage.daemon_cores},
                                {"resident_bytes", MemoryJson(report.memory)}})},
       {"tester", Json::Object({{"cpu_cores", usage.tester_cores},
                                {"machine_cores", usage.machine_cores},
                                {"machine_busy", usage.machine_busy},
                                {"bottleneck", Json::Array(TesterLimits(plan, report))}})},
       {"missed", misses}});
  if (report.steps) {
    json.Set("step_ms", LatencyJson(report.steps->latencies_ms))
        .Set("shots", report.steps->shots)
        .Set("hits", report.steps->hits)
        .Set("answers_wrong", report.steps->wrong_answers.count);
  }
  if (plan.stalled > 0) json.Set("stall", StallJson(report.stall));
  if (plan.reconnect_every) {
    json.Set("reconnects", Json::Object({{"storms", report.storms},
                                         {"streams", traffic.reconnects},
                                         {"ms_max", traffic.longest_reconnect * 1000}}));
  }
  return json;
}

void PrintReport(const LoadPlan& plan, const LoadReport& report) {
  const auto rate = [&](uint64_t count) { return PerSecond(count, report.seconds); };
  fmt::print("Scenario {}: {} of {}, {}, {:.1f} s\n\n", plan.scenario,
             Counted(plan.actors, "actor"), Counted(report.joints, "joint"),
             Counted(plan.subscribers, "subscriber"), report.seconds);
  fmt::print("Ticks          {} ({:.1f}/s), {:.3f} ms each, {}\n", report.ticks, rate(report.ticks),
             report.tick_seconds * 1000, Counted(report.tick_overruns, "overrun"));
  fmt::print("Commands       {} ({:.0f}/s), {} failed\n", report.commands, rate(report.commands),
             report.failed_commands.count);
  if (report.steps) PrintSteps(report);
  if (plan.subscribers > 0) PrintStreams(plan, report);
  PrintFaults(plan, report);
  const Usage& usage = report.usage;
  fmt::print("Daemon         {} cores; it held {}\n", Shown(usage.daemon_cores, 2),
             Shown(report.memory));
  fmt::print("Tester         {:.2f} cores of {}; its machine was {}% busy\n", usage.tester_cores,
             usage.machine_cores, Shown(Times(usage.machine_busy, 100), 0));

  const std::vector<std::string> limits = TesterLimits(plan, report);
  if (limits.empty()) return;
  fmt::print("\nThe tester's side was a bottleneck, so the daemon may do better than this:\n");
  for (const std::string& limit : limits) fmt::print("  {}\n", limit);
}

}  // namespace posed::cli
