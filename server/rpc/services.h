// What the service files share. A handler only converts and calls, and never blocks: gRPC has as
// few as two threads for all of them.

#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "engine/core/text.h"
#include "proto/convert/errors.h"
#include "server/rpc/rpc_server.h"

namespace posed {

struct OwnAddress {
  std::string host;
  std::atomic<int> port = 0;  // Known only once calls can already arrive.

  std::string ToString() const { return fmt::format("{}:{}", host, port.load()); }
};

std::unique_ptr<grpc::Service> MakeAssetService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeClipService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeDaemonService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeWorldService(const Backend& backend, const OwnAddress& address);
std::unique_ptr<grpc::Service> MakeRecordingService(const Backend& backend,
                                                    const OwnAddress& address);
std::unique_ptr<grpc::Service> MakeStreamService(const Backend& backend);

inline grpc::Status ToGrpc(const Status& status) {
  // A status travels in metadata, of which clients accept 8 KB, and a byte can take three there.
  constexpr size_t kMaxMessageBytes = 2000;
  if (status) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(convert::GrpcCode(status.error().code)),
          Printable(std::string_view(status.error().message).substr(0, kMaxMessageBytes))};
}

// A call with one reply, which is sent by calling this once.
class Reply {
 public:
  explicit Reply(grpc::CallbackServerContext* context) : reactor_(context->DefaultReactor()) {}

  grpc::ServerUnaryReactor* reactor() const { return reactor_; }
  void operator()(const Status& status) const { reactor_->Finish(ToGrpc(status)); }

 private:
  grpc::ServerUnaryReactor* reactor_;
};

// For a handler that returns its Status at once.
template <typename Handler>
grpc::ServerUnaryReactor* Now(grpc::CallbackServerContext* context, Handler handler) {
  const Reply reply(context);
  reply(handler());
  return reply.reactor();
}

// The same, on one of a pool's threads.
template <typename Handler>
grpc::ServerUnaryReactor* On(ThreadPool& pool, grpc::CallbackServerContext* context,
                             Handler handler) {
  const Reply reply(context);
  pool.Post([reply, handler] { reply(handler()); });
  return reply.reactor();
}

// For a handler that either fails at once, or passes the Reply on to be sent later.
template <typename Handler>
grpc::ServerUnaryReactor* Later(grpc::CallbackServerContext* context, Handler handler) {
  const Reply reply(context);
  if (const Status started = handler(reply); !started) reply(started);
  return reply.reactor();
}

}  // namespace posed
