#pragma once

#include <thread>
#include <vector>

#include "server/http/http_server.h"
#include "server/ops/metrics.h"
#include "server/ops/readiness.h"
#include "server/ops/supervisor.h"
#include "server/ops/watchdog.h"

namespace posed {

class AssetStore;
class PackStore;
class WorldRegistry;

// How the daemon is doing, for Prometheus, probes and systemd. Its thread watches the pools, and
// lets go of the assets that an idle daemon would otherwise hold for ever.
class Monitor {
 public:
  // All must outlive it.
  Monitor(const WorldRegistry& worlds, AssetStore& assets, PackStore& packs,
          const std::vector<Watchdog::Pool>& pools);

  Metrics& metrics() { return metrics_; }
  Readiness& readiness() { return readiness_; }
  Readiness& liveness() { return liveness_; }
  const Supervisor& supervisor() const { return supervisor_; }

  // /metrics, /readyz and /livez.
  std::vector<LivePage> Pages() const;

 private:
  void Beat(const std::stop_token& stop, AssetStore& assets, PackStore& packs);

  Metrics metrics_;
  Readiness readiness_;
  Readiness liveness_;
  Supervisor supervisor_;
  Watchdog watchdog_;
  std::jthread heart_;
};

}  // namespace posed
