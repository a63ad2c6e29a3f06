#pragma once

#include <memory>
#include <string>

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/access/access.h"
#include "server/rpc/listener.h"

namespace posed {

// A gRPC server on a port with a limit on its connections. Those over it go to a second server,
// which answers every call with RESOURCE_EXHAUSTED and soon hangs up.
class Port {
 public:
  struct Settings {
    size_t max_connections;
    const Access* secured_by;  // Its newest certificate serves, if it has one. May be null.
  };

  // `builder` has the services. Health checks are added to them.
  static Result<std::unique_ptr<Port>> Open(const std::string& listen, const Settings& settings,
                                            grpc::ServerBuilder& builder);
  ~Port();

  uint16_t number() const { return listener_->port(); }
  grpc::Server& server() const { return *server_; }

  // Takes no new calls, and waits for those under way. After `grace` it cancels them.
  void Drain(std::chrono::milliseconds grace);

 private:
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

  Port() = default;

  std::unique_ptr<Listener> listener_;
  std::unique_ptr<grpc::CallbackGenericService> refuser_;
  std::unique_ptr<Acceptor> welcome_;
  std::unique_ptr<Acceptor> turn_away_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::Server> overflow_;
};

// Makes it a server of nothing but `service`, with no reflection, whose connections last for a few
// times `life` at most.
void MakeSideServer(grpc::ServerBuilder& builder, grpc::CallbackGenericService& service,
                    std::chrono::milliseconds life);

}  // namespace posed
