#include "server/rpc/rpc_server.h"

#include <vector>

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "server/host/address.h"
#include "server/rpc/services.h"

namespace posed {
namespace {

constexpr int kKeepaliveMilliseconds = 60'000;

void LogForGrpc(gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", Printable(entry->message)); }

}  // namespace

struct RpcServer::State {
  OwnAddress address;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> server;
};

Result<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& listen, Backend backend) {
  auto state = std::make_unique<State>();
  state->address.host = POSED_TRY(ParseListenAddress(listen)).host;
  state->services.push_back(MakeAssetService(backend));
  state->services.push_back(MakeClipService(backend));
  state->services.push_back(MakeDaemonService(backend));
  state->services.push_back(MakeWorldService(backend, state->address));
  state->services.push_back(MakeRecordingService(backend, state->address));
  state->services.push_back(MakeStreamService(backend));

  // Debian's Abseil would check the order of every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  gpr_set_log_function(LogForGrpc);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Or a second daemon would share the port without a word, and get half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A peer that has vanished would otherwise keep its streams for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMilliseconds);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  int port = 0;
  builder.AddListeningPort(listen, grpc::InsecureServerCredentials(), &port);
  for (const auto& service : state->services) builder.RegisterService(service.get());
  state->server = builder.BuildAndStart();
  if (!state->server || port == 0) {
    return Fail(ErrorCode::kUnavailable,
                "cannot listen on {}: the port is taken, or the address is not this machine's",
                Quoted(listen));
  }
  state->address.port = port;
  for (const char* name : {"AssetService", "ClipService", "DaemonService", "WorldService",
                           "RecordingService", "StreamService"}) {
    state->server->GetHealthCheckService()->SetServingStatus(std::string("posed.v1.") + name, true);
  }
  return std::unique_ptr<RpcServer>(new RpcServer(std::move(state)));
}

RpcServer::RpcServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
RpcServer::~RpcServer() = default;

std::string RpcServer::address() const { return state_->address.ToString(); }

std::shared_ptr<grpc::Channel> RpcServer::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);  // The services bound their own replies.
  return state_->server->InProcessChannel(arguments);
}

void RpcServer::SetReady(bool ready) {
  state_->server->GetHealthCheckService()->SetServingStatus(ready);
}

void RpcServer::Drain(std::chrono::milliseconds grace) {
  state_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace posed
