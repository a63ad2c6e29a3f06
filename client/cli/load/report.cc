#include "client/cli/load/report.h"

#include <cmath>

#include "client/cli/output/units.h"

namespace posed::cli {
namespace {

std::optional<double> BytesPerPose(const Traffic& traffic) {
  if (traffic.poses == 0) return std::nullopt;
  return static_cast<double>(traffic.bytes) / static_cast<double>(traffic.poses);
}

std::optional<double> ErrorMm(const LoadReport& report) {
  if (!report.audit.largest_error) return std::nullopt;
  return *report.audit.largest_error * 1000;
}

std::string Shown(std::optional<double> value, int decimals) {
  return value ? Fixed(*value, decimals) : "-";
}

Status Refuse(const Faults& faults, std::string_view noun) {
  if (faults.count == 0) return {};
  return Invalid("{}; the first: {}", Counted(faults.count, noun), faults.first);
}

}  // namespace

Json ReportJson(const LoadPlan& plan, const LoadReport& report) {
  const Traffic& traffic = report.traffic;
  const Json latency = Json::Object({{"p50", Percentile(report.latencies_ms, 500)},
                                     {"p99", Percentile(report.latencies_ms, 990)},
                                     {"p999", Percentile(report.latencies_ms, 999)},
                                     {"max", Percentile(report.latencies_ms, 1000)},
                                     {"samples", report.latencies_ms.size()}});
  return Json::Object({{"scenario", plan.scenario},
                       {"encoding", plan.encoding},
                       {"seed", plan.seed},
                       {"world", report.world},
                       {"actors", plan.actors},
                       {"joints", report.joints},
                       {"subscribers", plan.subscribers},
                       {"seconds", report.seconds},
                       {"ticks", report.ticks},
                       {"tick_overruns", report.tick_overruns},
                       {"tick_ms", report.tick_seconds * 1000},
                       {"batches", report.batches},
                       {"commands", report.commands},
                       {"commands_failed", report.failed_commands.count},
                       {"frames", traffic.frames},
                       {"poses", traffic.poses},
                       {"bytes", traffic.bytes},
                       {"bytes_per_pose", BytesPerPose(traffic)},
                       {"events", traffic.events},
                       {"events_lost", traffic.events_lost},
                       {"events_duplicated", traffic.events_duplicated},
                       {"decode_errors", traffic.decode_errors.count},
                       {"streams_broken", traffic.broken_streams.count},
                       {"poses_compared", report.audit.compared},
                       {"pose_error_mm_max", ErrorMm(report)},
                       {"latency_ms", latency}});
}

void PrintReport(const LoadPlan& plan, const LoadReport& report) {
  const Traffic& traffic = report.traffic;
  const auto rate = [&](uint64_t count) { return PerSecond(count, report.seconds); };
  const auto latency = [&](size_t thousandths) {
    return Shown(Percentile(report.latencies_ms, thousandths), 1);
  };
  fmt::print("Scenario {}: {} of {}, {}, {:.1f} s\n\n", plan.scenario,
             Counted(plan.actors, "actor"), Counted(report.joints, "joint"),
             Counted(plan.subscribers, "subscriber"), report.seconds);
  fmt::print("Ticks          {} ({:.1f}/s), {:.3f} ms each, {}\n", report.ticks, rate(report.ticks),
             report.tick_seconds * 1000, Counted(report.tick_overruns, "overrun"));
  fmt::print("Commands       {} ({:.0f}/s), {} failed\n", report.commands, rate(report.commands),
             report.failed_commands.count);
  if (plan.subscribers == 0) return;
  fmt::print("Frames         {} ({:.1f}/s for each subscriber)\n", traffic.frames,
             rate(traffic.frames) / plan.subscribers);
  fmt::print("Poses          {} ({:.0f}/s)\n", traffic.poses, rate(traffic.poses));
  fmt::print("Bytes          {} ({}/s), {} a pose as {}\n", Bytes(traffic.bytes),
             Bytes(static_cast<uint64_t>(rate(traffic.bytes))), Shown(BytesPerPose(traffic), 1),
             plan.encoding);
  fmt::print("Events         {}, {} lost, {} duplicated\n", traffic.events, traffic.events_lost,
             traffic.events_duplicated);
  fmt::print("Decode errors  {}\n", traffic.decode_errors.count);
  fmt::print("Pose error     at most {} mm in {} compared\n", Shown(ErrorMm(report), 4),
             Counted(report.audit.compared, "pose"));
  fmt::print("Latency        p50 {} ms, p99 {} ms, p99.9 {} ms, from command to frame\n",
             latency(500), latency(990), latency(999));
}

Status Verdict(const LoadPlan& plan, const LoadReport& report) {
  POSED_TRY(Refuse(report.traffic.decode_errors, "decode error"));
  POSED_TRY(Refuse(report.traffic.broken_streams, "broken stream"));
  POSED_TRY(Refuse(report.failed_commands, "failed command"));
  if (report.traffic.events_lost > 0 || report.traffic.events_duplicated > 0) {
    return Invalid("{} lost and {} duplicated", Counted(report.traffic.events_lost, "event"),
                   report.traffic.events_duplicated);
  }
  if (plan.subscribers == 0) return {};
  if (report.traffic.frames == 0) return Invalid("no frame came");
  const std::optional<double> error_mm = ErrorMm(report);
  if (!error_mm) return Invalid("no streamed pose could be compared with the daemon's own");
  if (!std::isfinite(*error_mm)) return Invalid("GetPose gave a pose that is short or not finite");
  if (plan.error_mm && *error_mm > *plan.error_mm) {
    return Invalid("a pose was off by {:g} mm, and --error-mm is {:g}", *error_mm, *plan.error_mm);
  }
  return {};
}

}  // namespace posed::cli
