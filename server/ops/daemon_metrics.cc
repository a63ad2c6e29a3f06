#include "server/ops/daemon_metrics.h"

#include <ctime>
#include <fstream>

#include <unistd.h>

#include "engine/pose/vector_target.h"
#include "server/host/counters.h"
#include "server/host/world_registry.h"
#include "server/store/asset_store.h"

namespace posed {
namespace {

constexpr std::array kLimitNames{"connections", "streams", "command_rate",
                                 "worlds",      "actors",  "asset_memory"};
static_assert(kLimitNames.size() == static_cast<size_t>(Counters::Limit::kCount));

constexpr std::array kCodeNames{
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

template <typename Number>
std::function<double()> ValueOf(const std::atomic<Number>& number) {
  return [&number] { return static_cast<double>(number); };
}

double SecondsOf(const TimeSum& sum) { return std::chrono::duration<double>(sum.total()).count(); }

template <typename Names, typename Counts>
Metrics::Samples Labelled(const char* label, const Names& names, const Counts& counts,
                          size_t first) {
  Metrics::Samples samples;
  for (size_t i = first; i < names.size(); ++i) {
    samples.push_back({{{label, names[i]}}, static_cast<double>(counts[i])});
  }
  return samples;
}

template <typename Measure>
std::function<double()> SumOver(const WorldRegistry& worlds, Measure measure) {
  return [&worlds, measure] {
    double sum = 0;
    for (const auto& [name, host] : worlds.List()) sum += static_cast<double>(measure(*host));
    return sum;
  };
}

}  // namespace

void AddWorldMetrics(Metrics& metrics, const WorldRegistry& worlds, const AssetStore& assets) {
  metrics.AddHistogram("posed_tick_duration_seconds", "How long ticks took.", meters.ticks);
  metrics.AddCounters("posed_tick_phase_seconds_total", "Time in each phase of ticks.", [] {
    return Metrics::Samples{{{{"phase", "commands"}}, SecondsOf(meters.commands)},
                            {{{"phase", "update"}}, SecondsOf(meters.update)},
                            {{{"phase", "record"}}, SecondsOf(meters.record)},
                            {{{"phase", "publish"}}, SecondsOf(meters.publish)},
                            {{{"phase", "encode"}}, SecondsOf(meters.encode)}};
  });
  metrics.AddCounter("posed_tick_overruns_total",
                     "Ticks that ended after the next was due, or were given up.",
                     ValueOf(meters.overruns));
  metrics.AddGauge("posed_worlds", "Worlds that this daemon runs.",
                   SumOver(worlds, [](const WorldHost& /*host*/) { return 1; }));
  metrics.AddGauge("posed_actors", "Actors in those worlds.",
                   SumOver(worlds, [](const WorldHost& host) { return host.status().actors; }));
  metrics.AddGauge("posed_worlds_unwritable", "Worlds that stand still until they can be stored.",
                   SumOver(worlds, [](const WorldHost& host) {
                     return host.stored() && !host.status().trouble.empty();
                   }));
  metrics.AddCounter("posed_storage_failures_total", "Times that a world became unwritable.",
                     ValueOf(meters.storage_failures));
  metrics.AddGauge("posed_assets", "Assets by name.",
                   [&assets] { return static_cast<double>(assets.library()->size()); });
  metrics.AddGauge("posed_asset_bytes", "Memory of assets, as --max-asset-mib counts it.",
                   [&assets] { return static_cast<double>(assets.bytes()); });
}

void AddStreamMetrics(Metrics& metrics) {
  metrics.AddGauge("posed_subscribers", "Open subscriptions.", ValueOf(meters.subscribers));
  metrics.AddHistogram("posed_subscriber_lag_seconds",
                       "World time from each acknowledged frame to the newest.", meters.lag);
  metrics.AddCounter("posed_frames_sent_total", "Frames sent to subscribers.",
                     ValueOf(meters.frames_sent));
  metrics.AddCounter("posed_frames_skipped_total",
                     "Frames that a subscriber's rate asked for, and it did not get.",
                     ValueOf(meters.frames_skipped));
  metrics.AddCounter("posed_sent_bytes_total", "Bytes of the frames sent to subscribers.",
                     ValueOf(meters.bytes_sent));
  metrics.AddGauge("posed_shedding_level", "The most that any world's streams give way, 0 to 4.",
                   [] {
                     int level = Meters::kSheddingLevels - 1;
                     while (level > 0 && meters.broadcasts_by_level[level] == 0) --level;
                     return level;
                   });
}

void AddEdgeMetrics(Metrics& metrics) {
  metrics.AddGauge("posed_connections", "Open connections.", ValueOf(counters.connections));
  metrics.AddGauge("posed_streams", "Open streaming calls.", ValueOf(counters.streams));
  metrics.AddCounters("posed_refusals_total", "Refusals at a limit that the operator sets.",
                      [] { return Labelled("limit", kLimitNames, counters.refusals, 0); });
  metrics.AddCounters("posed_failures_total", "Calls and requests that failed.",
                      [] { return Labelled("code", kCodeNames, counters.failures, 1); });
}

void AddProcessMetrics(Metrics& metrics) {
  metrics.AddGauges("posed_build_info", "Always 1.", [] {
    return Metrics::Samples{{{{"version", POSED_VERSION},
                              {"simulation_version", std::to_string(kSimulationVersion)},
                              {"vector_target", std::string(CurrentVectorTarget())}},
                             1}};
  });
  metrics.AddCounter("process_cpu_seconds_total", "Processor time, in user and system mode.",
                     [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; });
  metrics.AddGauge("process_resident_memory_bytes", "Resident memory.", [] {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  });
  metrics.AddGauge("process_start_time_seconds", "When it began to serve, in Unix time.",
                   [started = std::time(nullptr)] { return static_cast<double>(started); });
}

}  // namespace posed
