#include <cstdio>
#include <exception>

#include <spdlog/spdlog.h>

#include "server/flags/flags.h"
#include "server/flags/settings.h"
#include "server/ops/log.h"

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

void Complain(const posed::DaemonOptions& options, std::string_view message) {
  if (options.log_format == "json") spdlog::error("{}", message);
  posed::FlushLog();
  if (options.log_format == "json") return;
  std::fprintf(stderr, "posed: %s\n", posed::OnOneLine(message).c_str());
}

int Run(int argc, char** argv, posed::DaemonOptions& options) {
  CLI::App app("Runs characters' animation on a fixed tick, and streams their poses over gRPC.",
               "posed");
  app.footer("Try `posed --demo`, and then `posectl watch demo`.");
  app.set_version_flag("--version", "posed " POSED_VERSION);
  posed::Settings settings(app);
  posed::AddDaemonFlags(app, options);
  posed::AddHttpFlags(app, options.http);
  posed::AddAccessFlags(app, options.access);
  posed::AddClusterFlags(app, options.cluster);
  posed::Status read;
  try {
    read = settings.Read(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  posed::StartLog(options.log_format == "json" ? posed::LogFormat::kJson : posed::LogFormat::kText,
                  options.log_level);
  if (!read) {
    Complain(options, read.error().message + " (see posed --help)");
    return kBadUsage;
  }
  if (settings.only_check()) {
    std::fputs(settings.Describe().c_str(), stdout);
    return 0;
  }

  const posed::Status served = posed::RunDaemon(options);
  served ? posed::FlushLog() : Complain(options, served.error().message);
  return served ? 0 : kFailure;
}

}  // namespace

int main(int argc, char** argv) {
  posed::DaemonOptions options;
  try {
    return Run(argc, argv, options);
  } catch (const std::exception& error) {
    Complain(options, error.what());
    return kFailure;
  }
}
