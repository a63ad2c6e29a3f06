#include "server/flags/flags.h"

namespace posed {

void AddDaemonFlags(CLI::App& app, DaemonOptions& options) {
  app.add_option("--listen", options.listen, "Where to serve gRPC. Port 0 takes a free port")
      ->type_name("HOST:PORT")
      ->check(IsAnAddress)
      ->capture_default_str();
  app.add_flag("--demo", options.demo, "Add the asset \"mannequin\" and a world \"demo\"");
  app.add_option("--assets", options.assets, "Load each file under a folder as an asset")
      ->type_name("DIR");
  CLI::Option* data_dir =
      app.add_option("--data-dir", options.data_dir,
                     "Keep assets and worlds in a folder, so that they outlive the process")
          ->type_name("DIR")
          ->check(Names("folder"));
  app.add_flag("--sync", options.sync, "Acknowledge nothing that a power failure could take back")
      ->needs(data_dir);
  app.add_option("--recording-mib", options.recording_mib,
                 "The disk that each world's past may take")
      ->type_name("MIB")
      ->check(CLI::Range(0.01, 1024.0))
      ->check(IsANumber)
      ->needs(data_dir)
      ->capture_default_str();
  app.add_option("--checkpoint-seconds", options.checkpoint_seconds,
                 "World time between checkpoints, which bounds how long recovery takes")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 3600.0))
      ->check(IsANumber)
      ->needs(data_dir)
      ->capture_default_str();
  app.add_option("--threads", options.threads,
                 "Threads for ticks, and as many for streams. The default is one for each core")
      ->check(CLI::Range(1, 1024));
  app.add_option("--vector-target", options.vector_target,
                 "Run the kernels on a lesser instruction set, such as SSE4")
      ->type_name("NAME");
  app.add_option("--ack-timeout-seconds", options.ack_timeout_seconds,
                 "Close a subscriber whose window has been full for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 86'400.0))
      ->check(IsANumber)
      ->capture_default_str();
  app.add_option("--max-worlds", options.limits.worlds, "The most worlds that this daemon runs")
      ->type_name("N")
      ->check(CLI::Range(0, int{WorldLimits::kMaxWorlds}))
      ->capture_default_str();
  app.add_option("--max-actors", options.limits.actors, "The most actors in all of its worlds")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--max-world-actors", options.limits.world_actors, "The most actors in one world")
      ->type_name("N")
      ->check(CLI::Range(1, 200'000));
  app.add_option("--max-asset-mib", options.max_asset_mib, "The memory that assets may take")
      ->type_name("MIB")
      ->check(CLI::Range(0.01, 16'777'216.0))
      ->check(IsANumber);
  app.add_option("--log-format", options.log_format, "Lines of text, or a JSON object on each")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--log-level", options.log_level, "The least that is logged")
      ->transform(CLI::IsMember({"debug", "info", "warning", "error"}, CLI::ignore_case))
      ->capture_default_str();
}

}  // namespace posed
