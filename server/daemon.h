#pragma once

#include <string>

#include "engine/core/result.h"
#include "server/access/access_options.h"
#include "server/http/http_server.h"

namespace posed {

struct DaemonOptions {
  std::string listen = "127.0.0.1:7470";
  HttpOptions http;  // Not served, if its address is empty.
  AccessOptions access;
  std::string assets;  // A folder to load, if not empty.
  bool demo = false;
  std::string data_dir;  // Where to store assets and worlds, if not empty.
  bool sync = false;
  double recording_mb = 128;
  double checkpoint_seconds = 30;
  unsigned threads = 0;       // For ticks, and as many for streams. 0 is one for each core.
  std::string vector_target;  // The best that the processor has, if empty.
  double ack_timeout = 30;    // Seconds.
  std::string log_level = "info";
};

// Serves until SIGINT or SIGTERM, then drains. Fails only if it cannot start. If the drain is
// stuck, it ends the process with status 0.
Status RunDaemon(const DaemonOptions& options);

}  // namespace posed
