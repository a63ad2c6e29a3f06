#include <cmath>
#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>

#include "server/daemon.h"

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

int Run(int argc, char** argv) {
  posed::DaemonOptions options;
  CLI::App app("Runs characters' animation on a fixed tick, and streams their poses over gRPC.",
               "posed");
  app.footer("Try `posed --demo`, and then `posectl watch demo`.");
  app.set_version_flag("--version", "posed " POSED_VERSION);
  app.add_option("--listen", options.listen, "Where to serve gRPC. Port 0 takes a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_flag("--demo", options.demo, "Add the asset \"mannequin\" and a world \"demo\"");
  app.add_option("--assets", options.assets, "Load each file under a folder as an asset")
      ->type_name("DIR");
  const auto is_a_number = [](const std::string& text) {
    return std::isnan(std::stod(text)) ? "not a number" : "";
  };
  const auto names = [](const char* what) {
    return [what](const std::string& text) {
      return text.empty() ? std::string("names no ") + what : "";
    };
  };
  CLI::Option* http =
      app.add_option("--http", options.http.listen, "Where to serve the viewer and its WebSocket")
          ->type_name("HOST:PORT")
          ->check(names("address"));
  app.add_option("--viewer-dir", options.http.viewer_dir,
                 "Serve the viewer from this folder, in place of the installed one")
      ->type_name("DIR")
      ->check(names("folder"))
      ->needs(http);
  app.add_option("--http-host", options.http.hosts,
                 "Answer to this name too, besides localhost and IP addresses. May be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(http);
  app.add_option("--http-origin", options.http.origins,
                 "Let pages from this origin make calls. May be repeated")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->needs(http);
  app.add_option("--http-timeout", options.http.timeout,
                 "Close an HTTP connection or a WebSocket that has been silent for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 86'400.0))
      ->check(is_a_number)
      ->needs(http)
      ->capture_default_str();
  CLI::Option* data_dir =
      app.add_option("--data-dir", options.data_dir,
                     "Keep assets and worlds in a folder, so that they outlive the process")
          ->type_name("DIR")
          ->check(names("folder"));
  app.add_flag("--sync", options.sync, "Acknowledge nothing that a power failure could take back")
      ->needs(data_dir);
  app.add_option("--recording-mb", options.recording_mb, "The disk that each world's past may take")
      ->type_name("MIB")
      ->check(CLI::Range(0.01, 1024.0))
      ->check(is_a_number)
      ->needs(data_dir)
      ->capture_default_str();
  app.add_option("--checkpoint-seconds", options.checkpoint_seconds,
                 "World time between checkpoints, which bounds how long recovery takes")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 3600.0))
      ->check(is_a_number)
      ->needs(data_dir)
      ->capture_default_str();
  app.add_option("--threads", options.threads,
                 "Threads for ticks, and as many for streams. The default is one for each core")
      ->check(CLI::Range(1, 1024));
  app.add_option("--vector-target", options.vector_target,
                 "Run the kernels on a lesser instruction set, such as SSE4")
      ->type_name("NAME");
  app.add_option("--ack-timeout", options.ack_timeout,
                 "Close a subscriber whose window has been full for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 86'400.0))
      ->check(is_a_number)
      ->capture_default_str();
  app.add_option("--log-level", options.log_level, "The least that is logged")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }

  const posed::Status served = posed::RunDaemon(options);
  if (!served) std::fprintf(stderr, "posed: %s\n", served.error().message.c_str());
  return served ? 0 : kFailure;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "posed: %s\n", error.what());
    return kFailure;
  }
}
