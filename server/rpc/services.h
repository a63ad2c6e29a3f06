// What the service files share. A handler only converts and calls, and never blocks: gRPC has as
// few as two threads for all of them. Each goes through Now, On, Later or Stream, which run it only
// for a call that has been admitted.

#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "engine/core/text.h"
#include "server/rpc/call.h"
#include "server/rpc/rpc_server.h"

namespace posed {

std::unique_ptr<grpc::Service> MakeAssetService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeClipService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeDaemonService(const Backend& backend);
std::unique_ptr<grpc::Service> MakePeerService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeWorldService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeRecordingService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeStreamService(const Backend& backend);

// A call with one reply, which is sent by calling this once.
class Reply {
 public:
  explicit Reply(grpc::CallbackServerContext* context) : reactor_(context->DefaultReactor()) {}

  grpc::ServerUnaryReactor* reactor() const { return reactor_; }
  void operator()(const Status& status) const { reactor_->Finish(ToGrpc(status)); }

 private:
  grpc::ServerUnaryReactor* reactor_;
};

// For a handler that either fails at once, or passes the Reply on to be sent later.
template <typename Handler>
grpc::ServerUnaryReactor* Later(grpc::CallbackServerContext* context, Handler handler) {
  const Reply reply(context);
  Status started = Call::Of(context).admission();
  if (started) started = handler(reply);
  if (!started) reply(started);
  return reply.reactor();
}

// For a handler that returns its Status at once.
template <typename Handler>
grpc::ServerUnaryReactor* Now(grpc::CallbackServerContext* context, Handler handler) {
  return Later(context, [&](Reply reply) {
    reply(handler());
    return Status();
  });
}

// The same, on one of a pool's threads.
template <typename Handler>
grpc::ServerUnaryReactor* On(ThreadPool& pool, grpc::CallbackServerContext* context,
                             Handler handler) {
  return Later(context, [&](Reply reply) {
    pool.Post([reply, handler] { reply(handler()); });
    return Status();
  });
}

// A stream that ends as it begins.
template <typename Reactor>
class Refusal final : public Reactor {
 public:
  explicit Refusal(const Status& why) { this->Finish(ToGrpc(why)); }

  void OnDone() override { delete this; }
};

// For a stream, whose reactor `make` returns when it is given the Call.
template <typename Reactor, typename Make>
Reactor* Stream(grpc::CallbackServerContext* context, Make make) {
  Call& call = Call::Of(context);
  if (const Status admitted = call.admission(); !admitted) return new Refusal<Reactor>(admitted);
  return make(call);
}

}  // namespace posed
