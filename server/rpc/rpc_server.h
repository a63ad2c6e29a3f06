#pragma once

#include <memory>
#include <string>

#include "server/host/world_registry.h"
#include "server/store/asset_store.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace posed {

class Access;
class Broadcasts;
class Cluster;
class Directory;

// What the services serve.
struct Backend {
  Access& access;
  AssetStore& assets;
  WorldRegistry& worlds;  // This daemon's own.
  Directory& directory;
  Cluster* cluster;  // May be null.
  Broadcasts& broadcasts;
  ThreadPool& workers;
  ThreadPool& loader;  // One thread, on which every change to an asset is made.
  unsigned threads;    // For ticks, and again among the workers.
};

// The gRPC services, with health and reflection, and the port for probes if one is asked for.
class RpcServer {
 public:
  static constexpr int kMaxRequestBytes = 64 << 20;

  // `listen` is HOST:PORT. Port 0 takes a free one.
  static Result<std::unique_ptr<RpcServer>> Start(const std::string& listen, Backend backend);
  ~RpcServer();

  std::string address() const;  // Where it listens.

  // Reaches the services with no socket. It must not outlive this.
  std::shared_ptr<grpc::Channel> InProcessChannel();

  // What health checks are told: of the service "liveness", and of all others. Both start as true.
  void SetAlive(bool alive);
  void SetReady(bool ready);

  // Takes no new calls, and waits for those under way. After `grace` it cancels them.
  void Drain(std::chrono::milliseconds grace);

 private:
  struct State;
  explicit RpcServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace posed
