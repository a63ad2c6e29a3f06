#include "server/flags/flags.h"

namespace posed {

void AddHttpFlags(CLI::App& app, HttpOptions& options) {
  CLI::Option* http =
      app.add_option("--http", options.listen, "Where to serve the viewer and its WebSocket")
          ->type_name("HOST:PORT")
          ->check(IsAnAddress);
  app.add_option("--viewer-dir", options.viewer_dir,
                 "Serve the viewer from this folder, in place of the installed one")
      ->type_name("DIR")
      ->check(Names("folder"))
      ->needs(http);
  app.add_option("--http-host", options.hosts,
                 "Answer to this name too, besides localhost and IP addresses. May be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(http);
  app.add_option("--http-origin", options.origins,
                 "Let pages from this origin make calls. May be repeated")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->needs(http);
  app.add_option("--http-timeout-seconds", options.timeout_seconds,
                 "Close an HTTP connection or a WebSocket that has been silent for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 86'400.0))
      ->check(IsANumber)
      ->needs(http)
      ->capture_default_str();
}

}  // namespace posed
