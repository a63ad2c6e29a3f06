#include "server/rpc/port.h"

#include <grpc/grpc_security.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/security/server_credentials.h>

#include "server/rpc/services.h"

namespace posed {
namespace {

constexpr std::chrono::seconds kTimeToBeTurnedAway{1};

// gRPC asks it before each handshake whether the certificate has changed. Its C++ API can only poll
// files, and so would take up a bad one.
class ReloadingCredentials final : public grpc::ServerCredentials {
 public:
  explicit ReloadingCredentials(const Access& access) : access_(access) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*none*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto clients = access_.tls()->client_authority.empty()
                             ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(clients, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingCredentials*>(data);
    const std::shared_ptr<const Tls> tls = self.access_.tls();
    if (std::exchange(self.given_, tls) == tls) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->certificate.c_str()};
    // gRPC insists on roots, even where it asks no client for a certificate.
    const std::string& roots =
        tls->client_authority.empty() ? tls->certificate : tls->client_authority;
    *config = grpc_ssl_server_certificate_config_create(roots.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Access& access_;
  std::shared_ptr<const Tls> given_;
};

class Refuser final : public grpc::CallbackGenericService {
 public:
  explicit Refuser(Error why) : why_(std::move(why)) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* /*context*/) override {
    return new Refusal<grpc::ServerGenericBidiReactor>(Failure(why_));
  }

 private:
  const Error why_;
};

// Linking reflection in adds it to every builder.
class WithoutPlugins final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

auto AddAcceptor(grpc::ServerBuilder& builder, const Access* access) {
  std::shared_ptr<grpc::ServerCredentials> credentials = grpc::InsecureServerCredentials();
  if (access != nullptr && access->tls()) {
    credentials = std::make_shared<ReloadingCredentials>(*access);
  }
  return builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
}

}  // namespace

Result<std::unique_ptr<Port>> Port::Open(const std::string& listen, const Settings& settings,
                                         grpc::ServerBuilder& builder) {
  std::unique_ptr<Port> port(new Port);
  port->listener_ = POSED_TRY(Listener::Bind(listen, settings.max_connections));

  grpc::ServerBuilder overflow;
  port->refuser_ = std::make_unique<Refuser>(port->listener_->quota().refusal());
  MakeSideServer(overflow, *port->refuser_, kTimeToBeTurnedAway);
  port->turn_away_ = AddAcceptor(overflow, settings.secured_by);
  grpc::EnableDefaultHealthCheckService(false);
  port->overflow_ = overflow.BuildAndStart();

  port->welcome_ = AddAcceptor(builder, settings.secured_by);
  grpc::EnableDefaultHealthCheckService(true);
  port->server_ = builder.BuildAndStart();
  if (!port->server_ || !port->overflow_) {
    return Fail(ErrorCode::kUnavailable, "cannot serve gRPC on {}; --log-level debug says why",
                Quoted(listen));
  }
  port->listener_->Start([&self = *port](int socket, bool welcome) {
    Acceptor::NewConnectionParameters connection;
    connection.fd = socket;
    (welcome ? self.welcome_ : self.turn_away_)->HandleNewConnection(&connection);
  });
  return port;
}

Port::~Port() { Drain({}); }

void Port::Drain(std::chrono::milliseconds grace) {
  const auto now = std::chrono::system_clock::now();
  if (listener_) listener_->Stop();
  if (overflow_) overflow_->Shutdown(now);
  if (server_) server_->Shutdown(now + grace);
}

void MakeSideServer(grpc::ServerBuilder& builder, grpc::CallbackGenericService& service,
                    std::chrono::milliseconds life) {
  const int milliseconds = static_cast<int>(life.count());
  builder.SetOption(std::make_unique<WithoutPlugins>());
  builder.RegisterCallbackGenericService(&service);
  builder.SetMaxReceiveMessageSize(1024);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 100);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 3 * milliseconds);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, milliseconds);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, milliseconds);
}

}  // namespace posed
