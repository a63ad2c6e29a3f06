#pragma once

#include <optional>
#include <string>

#include "engine/core/result.h"
#include "server/access/access_options.h"
#include "server/cluster/cluster_options.h"
#include "server/host/world_limits.h"
#include "server/http/http_server.h"

namespace posed {

struct DaemonOptions {
  std::string listen = "127.0.0.1:7470";
  HttpOptions http;  // Not served, if its address is empty.
  AccessOptions access;
  ClusterOptions cluster;
  std::string assets;  // A folder to load, if not empty.
  bool demo = false;
  std::string data_dir;  // Where to store assets and worlds, if not empty.
  bool sync = false;
  double recording_mib = 128;
  double checkpoint_seconds = 30;
  unsigned threads = 0;       // For ticks, and as many for streams. 0 is one for each core.
  std::string vector_target;  // The best that the processor has, if empty.
  double ack_timeout_seconds = 30;
  WorldLimits limits;
  std::optional<double> max_asset_mib;
  std::string log_level = "info";
  std::string log_format = "text";
};

// Serves until SIGINT or SIGTERM, then drains. Fails only if it cannot start. If the drain is
// stuck, it ends the process with status 0. The log has been started.
Status RunDaemon(const DaemonOptions& options);

}  // namespace posed
