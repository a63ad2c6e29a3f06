#include "server/ops/monitor.h"

#include <condition_variable>

#include <fmt/format.h>

#include "server/ops/daemon_metrics.h"
#include "server/store/asset_store.h"
#include "server/stream/pack_store.h"

namespace posed {
namespace {

constexpr std::chrono::microseconds kLongestBeat = std::chrono::seconds(1);
constexpr std::chrono::microseconds kShortestBeat = std::chrono::milliseconds(1);

}  // namespace

Monitor::Monitor(const WorldRegistry& worlds, AssetStore& assets, PackStore& packs,
                 const std::vector<Watchdog::Pool>& pools)
    : watchdog_(pools),
      heart_([this, &assets, &packs](const std::stop_token& stop) { Beat(stop, assets, packs); }) {
  AddProcessMetrics(metrics_);
  metrics_.AddGauge("posed_ready", "1 while it should be sent new work.",
                    [this] { return readiness_.causes().empty() ? 1 : 0; });
  AddWorldMetrics(metrics_, worlds, assets);
  AddStreamMetrics(metrics_);
  AddEdgeMetrics(metrics_);
}

std::vector<LivePage> Monitor::Pages() const {
  const auto probe = [](const Readiness& state, const char* yes) {
    return [&state, yes] {
      const std::set<std::string> causes = state.causes();
      return LivePage::Answer{causes.empty(),
                              causes.empty() ? yes : fmt::format("{}\n", fmt::join(causes, "\n"))};
    };
  };
  const auto scrape = [this] { return LivePage::Answer{true, metrics_.Text()}; };
  return {{"/metrics", "text/plain; version=0.0.4; charset=utf-8", false, scrape},
          {"/readyz", "text/plain; charset=utf-8", true, probe(readiness_, "ready\n")},
          {"/livez", "text/plain; charset=utf-8", true, probe(liveness_, "alive\n")}};
}

void Monitor::Beat(const std::stop_token& stop, AssetStore& assets, PackStore& packs) {
  const std::chrono::microseconds period =
      supervisor_.patience() ? std::clamp(*supervisor_.patience() / 3, kShortestBeat, kLongestBeat)
                             : kLongestBeat;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
    watchdog_.Check(period);
    liveness_.Set("stuck", watchdog_.alive() ? Readiness::kReady : Readiness::kUnready);
    if (watchdog_.alive()) supervisor_.Alive();
    packs.Tidy();
    assets.Tidy();
  }
}

}  // namespace posed
