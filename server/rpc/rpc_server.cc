#include "server/rpc/rpc_server.h"

#include <vector>

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <spdlog/spdlog.h>

#include "server/host/address.h"
#include "server/ops/log.h"
#include "server/rpc/gatekeeper.h"
#include "server/rpc/port.h"
#include "server/rpc/services.h"

namespace posed {
namespace {

constexpr int kKeepaliveMilliseconds = 60'000;
constexpr int kHandshakeMilliseconds = 20'000;
constexpr int kIdleMilliseconds = 300'000;  // With no call. Clients connect again by themselves.
constexpr int kMaxMetadataBytes = token::kMaxBytes + (8 << 10);

constexpr size_t kMaxProbeConnections = 256;
constexpr std::chrono::seconds kProbeLife{5};
constexpr const char* kLiveness = "liveness";

// It calls what any client can cause an error, so only a message that precedes an abort is one.
void LogForGrpc(gpr_log_func_args* entry) {
  const bool fatal = std::string_view(entry->message).starts_with("assertion failed");
  spdlog::log(fatal ? spdlog::level::err : spdlog::level::debug, "gRPC: {}", entry->message);
  if (fatal) FlushLog();
}

}  // namespace

struct RpcServer::State {
  explicit State(const Backend& served) : backend(served) {}

  Status OpenProbePort(const std::string& listen) {
    grpc::ServerBuilder builder;
    MakeSideServer(builder, nothing, kProbeLife);
    probes = POSED_TRY(Port::Open(listen, {kMaxProbeConnections, nullptr}, builder));
    spdlog::info("probes on {}:{}", POSED_TRY(ParseListenAddress(listen)).host, probes->number());
    return {};
  }

  const Backend backend;
  std::vector<std::unique_ptr<grpc::Service>> services;
  grpc::CallbackGenericService nothing;
  std::unique_ptr<Port> probes;  // May be null. It answers for as long as the other drains.
  std::unique_ptr<Port> port;
};

Result<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& listen, Backend backend) {
  auto state = std::make_unique<State>(backend);
  OwnAddress& address = backend.directory.address();
  address.host = POSED_TRY(ParseListenAddress(listen)).host;
  state->services.push_back(MakeAssetService(backend));
  state->services.push_back(MakeClipService(backend));
  state->services.push_back(MakeDaemonService(backend));
  state->services.push_back(MakeWorldService(backend));
  state->services.push_back(MakeRecordingService(backend));
  state->services.push_back(MakeStreamService(backend));
  if (backend.cluster != nullptr) state->services.push_back(MakePeerService(backend));

  // Debian's Abseil would check the order of every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  gpr_set_log_function(LogForGrpc);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // A peer that has vanished would otherwise keep its streams for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_MAX_METADATA_SIZE, kMaxMetadataBytes);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  PostGatekeeper(builder, state->backend);
  for (const auto& service : state->services) builder.RegisterService(service.get());
  const AccessOptions& options = backend.access.options();
  state->port = POSED_TRY(Port::Open(listen, {options.max_connections, &backend.access}, builder));
  address.port = state->port->number();
  if (!options.probe_listen.empty()) POSED_TRY(state->OpenProbePort(options.probe_listen));
  std::unique_ptr<RpcServer> server(new RpcServer(std::move(state)));
  server->SetAlive(true);
  server->SetReady(true);
  return server;
}

RpcServer::RpcServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
RpcServer::~RpcServer() = default;

std::string RpcServer::address() const { return state_->backend.directory.address().Listening(); }

std::shared_ptr<grpc::Channel> RpcServer::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);  // The services bound their own replies.
  return state_->port->server().InProcessChannel(arguments);
}

void RpcServer::SetReady(bool ready) {
  grpc::HealthCheckServiceInterface& health = *state_->port->server().GetHealthCheckService();
  health.SetServingStatus("", ready);
  for (const char* name : {"AssetService", "ClipService", "DaemonService", "WorldService",
                           "RecordingService", "StreamService"}) {
    health.SetServingStatus(std::string("posed.v1.") + name, ready);
  }
  if (state_->probes) state_->probes->server().GetHealthCheckService()->SetServingStatus("", ready);
}

void RpcServer::SetAlive(bool alive) {
  for (const Port* port : {state_->port.get(), state_->probes.get()}) {
    if (port != nullptr) port->server().GetHealthCheckService()->SetServingStatus(kLiveness, alive);
  }
}

void RpcServer::Drain(std::chrono::milliseconds grace) { state_->port->Drain(grace); }

}  // namespace posed
