#include "server/daemon.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>

#include <google/protobuf/stubs/logging.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include "engine/pose/vector_target.h"
#include "server/access/access.h"
#include "server/cluster/cluster.h"
#include "server/demo.h"
#include "server/host/address.h"
#include "server/ops/log.h"
#include "server/ops/monitor.h"
#include "server/rpc/directory.h"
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

// For worlds whose ticks, or streams, take long.
constexpr unsigned kSpareThreadsForEach = 16;
// Where cores are short, a tick's thread gets three times the share of a stream's.
constexpr int kStreamNiceness = 5;

constexpr const char* kNoLease = "no lease";

// Any client can make it complain, as of a string that is not UTF-8.
void LogForProtobuf(google::protobuf::LogLevel level, const char* /*file*/, int /*line*/,
                    const std::string& message) {
  const bool fatal = level == google::protobuf::LOGLEVEL_FATAL;
  spdlog::log(fatal ? spdlog::level::err : spdlog::level::debug, "protobuf: {}", message);
}

// oneTBB starts its threads at their first use, with the niceness of their first user.
void StartTickHelpers(unsigned threads) {
  const unsigned count = std::min<unsigned>(threads, tbb::info::default_concurrency());
  const WallClock::time_point limit = WallClock::now() + std::chrono::milliseconds(100);
  std::atomic<unsigned> arrived = 0;
  const auto meet = [&](unsigned /*index*/) {
    for (++arrived; arrived < count && WallClock::now() < limit;) std::this_thread::yield();
  };
  tbb::parallel_for(0U, count, meet, tbb::simple_partitioner());
}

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
  FlushLog();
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
                       {options.sync, static_cast<uint64_t>(options.recording_mib * (1 << 20)),
                        FromSeconds(options.checkpoint_seconds)},
                       options.cluster.wanted());
}

Status CheckReachable(const DaemonOptions& options) {
  if (!options.cluster.wanted() || !options.cluster.advertise.empty() ||
      !IsWildcard(POSED_TRY(ParseListenAddress(options.listen)))) {
    return {};
  }
  return Invalid("others cannot call {}, so a cluster needs --advertise", options.listen);
}

// Returns the demo's director, if there is a demo and no other daemon runs it.
Result<std::unique_ptr<Director>> JoinCluster(Cluster& cluster, const std::string& address,
                                              unsigned threads, bool demo, Monitor& monitor) {
  monitor.metrics().AddGauge("posed_cluster_lease_held", "1 while it may serve its worlds.",
                             [&] { return cluster.CheckServing() ? 1 : 0; });
  monitor.metrics().AddGauge("posed_cluster_daemons", "Members, as this one last saw them.", [&] {
    return static_cast<double>(
        cluster.roster().Read([](const Roll& roll) { return roll.members.size(); }));
  });
  monitor.metrics().AddGauge("posed_relayed_worlds", "Copies of other daemons' worlds.", [&] {
    return cluster.relays() != nullptr ? static_cast<double>(cluster.relays()->size()) : 0;
  });
  const auto on_lease = [&readiness = monitor.readiness()](bool held) {
    readiness.Set(kNoLease, held ? Readiness::kReady : Readiness::kUnready);
  };
  POSED_TRY(cluster.Join(address, threads, on_lease));
  if (!demo) return nullptr;
  const Result<Cluster::Host> world = cluster.Establish(POSED_TRY(DemoWorld()), false);
  if (!world && world.error().code == ErrorCode::kAlreadyExists) return nullptr;
  return StartDemo(POSED_TRY(world));
}

}  // namespace

Status RunDaemon(const DaemonOptions& options) {
  Signals signals;
  google::protobuf::SetLogHandler(LogForProtobuf);
  std::signal(SIGPIPE, SIG_IGN);  // A closed log is no reason to stop serving.
  std::signal(SIGXFSZ, SIG_IGN);  // Nor is a limit on a file's size: the write fails.
  if (!options.vector_target.empty()) POSED_TRY(UseVectorTarget(options.vector_target));

  POSED_TRY(CheckReachable(options));
  std::vector<std::string> addresses{options.listen};
  if (!options.http.listen.empty()) addresses.push_back(options.http.listen);
  const std::unique_ptr<Access> access = POSED_TRY(Access::Open(options.access, addresses));

  const unsigned threads =
      options.threads != 0 ? options.threads : tbb::info::default_concurrency();
  const tbb::global_control tick_threads(tbb::global_control::max_allowed_parallelism, threads);
  spdlog::info("posed {} with {} threads and {} kernels", POSED_VERSION, threads,
               CurrentVectorTarget());
  StartTickHelpers(threads);

  PackStore packs;
  // Each is destroyed, and so joined, before the ones that it posts to.
  ThreadPool workers(threads);
  ThreadPool streams(threads, {kSpareThreadsForEach * threads, kStreamNiceness});
  ThreadPool ticks(threads, {kSpareThreadsForEach * threads});
  const std::unique_ptr<DataDir> data = POSED_TRY(OpenDataDir(options));
  WorldRegistry worlds({ticks, workers}, data.get(), options.limits);
  AssetStore assets([&](const auto& library) { worlds.SetLibrary(library); });
  ThreadPool loader(1);
  const std::chrono::duration<double> patience(options.ack_timeout_seconds);
  Broadcasts broadcasts(
      {streams, packs, std::chrono::duration_cast<WallClock::duration>(patience)});

  Monitor monitor(worlds, assets, packs,
                  {{"ticks", ticks}, {"streams", streams}, {"workers", workers}});

  std::unique_ptr<Cluster> cluster;
  std::unique_ptr<Director> director;
  if (options.demo) POSED_TRY(AddDemoAssets(assets));
  if (!options.assets.empty()) POSED_TRY(LoadFolder(assets, options.assets));
  // After those, so that what users have uploaded or edited takes the place of its namesake.
  if (options.cluster.wanted()) {
    monitor.readiness().Set(kNoLease, Readiness::kUnready);
    cluster = POSED_TRY(Cluster::Open(
        options.cluster, {*access, assets, worlds, data.get(), {ticks, workers}, loader}));
  } else {
    if (options.demo)
      director = POSED_TRY(StartDemo(POSED_TRY(worlds.Add(POSED_TRY(DemoWorld())))));
    if (data) POSED_TRY(data->Recover(assets, worlds));
  }
  if (options.max_asset_mib) {
    assets.LimitBytes(static_cast<size_t>(*options.max_asset_mib * (1 << 20)));
  }

  signals.CatchStops();
  Directory directory(worlds, cluster.get(), options.cluster.advertise);
  const auto server =
      POSED_TRY(RpcServer::Start(options.listen, {*access, assets, worlds, directory, cluster.get(),
                                                  broadcasts, streams, loader, threads}));
  const Readiness::Audience health(monitor.readiness(),
                                   [&](bool ready) { server->SetReady(ready); });
  const Readiness::Audience life(monitor.liveness(), [&](bool alive) { server->SetAlive(alive); });
  std::unique_ptr<HttpServer> http;
  if (!options.http.listen.empty()) {
    http = POSED_TRY(HttpServer::Start(options.http, workers, server->InProcessChannel(),
                                       RpcServer::kMaxRequestBytes, *access, monitor.Pages()));
    spdlog::info("viewer on {}", http->url());
  }
  if (cluster) {
    director = POSED_TRY(
        JoinCluster(*cluster, directory.address().ToString(), threads, options.demo, monitor));
  }
  spdlog::info("listening on {}", server->address());
  monitor.supervisor().Ready();

  const int signal = signals.Wait([&] {
    monitor.supervisor().Reloading();
    const Status reloaded = access->Reload();
    reloaded ? spdlog::info("certificates and keys are reloaded")
             : spdlog::error("nothing is reloaded: {}", reloaded.error().message);
    monitor.supervisor().Ready();
  });
  spdlog::info("draining on signal {}", signal);
  monitor.readiness().Set("draining", Readiness::kUnready);
  monitor.supervisor().Stopping();
  director.reset();
  cluster ? cluster->Leave() : worlds.CloseAll();
  DrainOrExit(*server, http.get());
  spdlog::info("stopped");
  return {};
}

}  // namespace posed
