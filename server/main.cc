#include <cstdio>
#include <exception>

#include "server/flags/flags.h"

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

int Run(int argc, char** argv) {
  posed::DaemonOptions options;
  CLI::App app("Runs characters' animation on a fixed tick, and streams their poses over gRPC.",
               "posed");
  app.footer("Try `posed --demo`, and then `posectl watch demo`.");
  app.set_version_flag("--version", "posed " POSED_VERSION);
  posed::AddDaemonFlags(app, options);
  posed::AddHttpFlags(app, options.http);
  posed::AddAccessFlags(app, options.access);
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
