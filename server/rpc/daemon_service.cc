#include <chrono>
#include <ctime>
#include <fstream>

#include <unistd.h>

#include "posed/v1/daemon_service.grpc.pb.h"
#include "server/rpc/services.h"

namespace posed {
namespace {

// Zero where there is no /proc.
uint64_t ResidentBytes() {
  uint64_t all = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

class DaemonService final : public v1::DaemonService::CallbackService {
 public:
  explicit DaemonService(const Backend& backend)
      : directory_(backend.directory), threads_(backend.threads) {}

  grpc::ServerUnaryReactor* GetDaemon(grpc::CallbackServerContext* context,
                                      const v1::GetDaemonRequest* /*request*/,
                                      v1::GetDaemonResponse* response) override {
    return Now(context, [&] {
      response->set_version(POSED_VERSION);
      response->set_simulation_version(kSimulationVersion);
      response->set_threads(threads_);
      response->set_uptime_seconds(
          std::chrono::duration<double>(WallClock::now() - started_).count());
      response->set_cpu_seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
      response->set_resident_bytes(ResidentBytes());
      return Status();
    });
  }

  grpc::ServerUnaryReactor* ListDaemons(grpc::CallbackServerContext* context,
                                        const v1::ListDaemonsRequest* /*request*/,
                                        v1::ListDaemonsResponse* response) override {
    return Now(context, [&] {
      directory_.ListDaemons(threads_, *response);
      return Status();
    });
  }

 private:
  const Directory& directory_;
  const unsigned threads_;
  const WallClock::time_point started_ = WallClock::now();
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDaemonService(const Backend& backend) {
  return std::make_unique<DaemonService>(backend);
}

}  // namespace posed
