// The baseline for a step: a server that answers Step, and each message of StepStream, at once and
// with an empty reply, on the thread that gRPC called it on.

#include <cstdio>

#include <absl/synchronization/mutex.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "posed/v1/world_service.grpc.pb.h"

namespace posed::bench {
namespace {

using Reactor = grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>;

class Echo final : public Reactor {
 public:
  Echo() { StartRead(&request_); }

  void OnReadDone(bool ok) override { ok ? StartWrite(&reply_) : Finish(grpc::Status::OK); }
  void OnWriteDone(bool ok) override { ok ? StartRead(&request_) : Finish(grpc::Status::OK); }
  void OnDone() override { delete this; }

 private:
  v1::StepRequest request_;
  const v1::StepResponse reply_;
};

class Service final : public v1::WorldService::CallbackService {
 public:
  grpc::ServerUnaryReactor* Step(grpc::CallbackServerContext* context,
                                 const v1::StepRequest* /*request*/,
                                 v1::StepResponse* /*response*/) override {
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  Reactor* StepStream(grpc::CallbackServerContext* /*context*/) override { return new Echo(); }
};

// Until its benchmark kills it.
void Serve() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As the daemon does.
  Service service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const auto server = builder.BuildAndStart();
  std::fprintf(stderr, "listening on 127.0.0.1:%d\n", port);
  server->Wait();
}

}  // namespace
}  // namespace posed::bench

int main() { posed::bench::Serve(); }
