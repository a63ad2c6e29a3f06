#include "server/daemon.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>

#include "engine/pose/vector_target.h"
#include "server/access/access.h"
#include "server/demo.h"
#include "server/rpc/rpc_server.h"
#include "server/store/asset_loader.h"
#include "server/store/data_dir.h"
#include "server/stream/broadcasts.h"

namespace posed {
namespace {

// How long calls get to finish. A reader that has stalled takes all of it, and so does an idle
// client that does not answer gRPC's farewell.
constexpr std::chrono::seconds kDrainTime{2};
// Before that, for calls over WebSockets.
constexpr std::chrono::seconds kHttpDrainTime{1};

// gRPC cannot cancel a write that is stuck in the socket of a frozen client, nor an import under
// way. Waiting for them would outlast the time that a supervisor allows before it kills.
void DrainOrExit(RpcServer& server, HttpServer* http) {
  const std::future<void> drained = std::async(std::launch::async, [&] {
    if (http != nullptr) http->Drain(kHttpDrainTime);
    server.Drain(kDrainTime);
  });
  const auto patience =
      2 * kDrainTime + (http != nullptr ? kHttpDrainTime : std::chrono::seconds());
  if (drained.wait_for(patience) == std::future_status::ready) return;
  spdlog::warn("stopped, with calls that could not be cancelled");
  std::_Exit(EXIT_SUCCESS);
}

Result<std::unique_ptr<DataDir>> OpenDataDir(const DaemonOptions& options) {
  if (options.data_dir.empty()) return nullptr;
  // Each stored world keeps a file open.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  return DataDir::Open(options.data_dir,
                       {options.sync, static_cast<uint64_t>(options.recording_mb * (1 << 20)),
                        FromSeconds(options.checkpoint_seconds)});
}

}  // namespace

Status RunDaemon(const DaemonOptions& options) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("posed"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  spdlog::set_level(spdlog::level::from_str(options.log_level));
  std::signal(SIGPIPE, SIG_IGN);  // A closed log is no reason to stop serving.
  std::signal(SIGXFSZ, SIG_IGN);  // Nor is a limit on a file's size: the write fails.
  if (!options.vector_target.empty()) POSED_TRY(UseVectorTarget(options.vector_target));

  std::vector<std::string> addresses{options.listen};
  if (!options.http.listen.empty()) addresses.push_back(options.http.listen);
  const std::unique_ptr<Access> access = POSED_TRY(Access::Open(options.access, addresses));

  const unsigned threads =
      options.threads != 0 ? options.threads : tbb::info::default_concurrency();
  const tbb::global_control tick_threads(tbb::global_control::max_allowed_parallelism, threads);
  spdlog::info("posed {} with {} threads and {} kernels", POSED_VERSION, threads,
               CurrentVectorTarget());

  PackStore packs;
  // Each is destroyed, and so joined, before the ones that it posts to.
  ThreadPool workers(threads);
  ThreadPool ticks(threads);
  const std::unique_ptr<DataDir> data = POSED_TRY(OpenDataDir(options));
  WorldRegistry worlds({ticks, workers}, data.get());
  AssetStore assets([&](const auto& library) { worlds.SetLibrary(library); });
  ThreadPool loader(1);
  const std::chrono::duration<double> patience(options.ack_timeout);
  Broadcasts broadcasts(
      {workers, packs, std::chrono::duration_cast<WallClock::duration>(patience)});

  std::unique_ptr<Director> director;
  if (options.demo) director = POSED_TRY(StartDemo(assets, worlds));
  if (!options.assets.empty()) POSED_TRY(LoadFolder(assets, options.assets));
  // Last, so that what users have uploaded or edited takes the place of its namesake.
  if (data) POSED_TRY(data->Recover(assets, worlds));

  StopSignal stop;
  const auto server = POSED_TRY(RpcServer::Start(
      options.listen, {*access, assets, worlds, broadcasts, workers, loader, threads}));
  std::unique_ptr<HttpServer> http;
  if (!options.http.listen.empty()) {
    http = POSED_TRY(HttpServer::Start(options.http, workers, server->InProcessChannel(),
                                       RpcServer::kMaxRequestBytes, *access, {}));
    spdlog::info("viewer on http://{}/", http->address());
  }
  spdlog::info("listening on {}", server->address());

  const int signal = stop.Wait([&] {
    const Status reloaded = access->Reload();
    reloaded ? spdlog::info("certificates and keys are reloaded")
             : spdlog::error("nothing is reloaded: {}", reloaded.error().message);
  });
  spdlog::info("draining on signal {}", signal);
  server->SetReady(false);
  director.reset();
  worlds.CloseAll();
  DrainOrExit(*server, http.get());
  spdlog::info("stopped");
  return {};
}

}  // namespace posed
