#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <grpcpp/channel.h>
#include <grpcpp/completion_queue.h>

#include "client/lib/dial.h"
#include "client/lib/router.h"
#include "posed/v1/world_service.grpc.pb.h"

namespace posed::client {

// One StepStream call, on a channel of its own, so that the next is not held up by gRPC's backoff.
// The caller's thread does the polling, which spares a reply the hop from one of gRPC's.
class StepCall {
 public:
  StepCall(const std::string& address, const Options& options, bool hasty);
  ~StepCall();

  // After a failure, the call is of no more use.
  Result<void> Step(const v1::StepRequest& request, v1::StepResponse& reply,
                    std::chrono::milliseconds patience);

  // After a first step.
  std::optional<v1::Route> route() const { return RouteOf(context_); }
  const std::string& address() const { return address_; }

 private:
  // Says whether they all succeeded. Running out of patience cancels the call.
  bool Await(int operations);
  Failure Finish();

  const std::string address_;
  std::chrono::milliseconds patience_{};
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<v1::WorldService::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::StepRequest, v1::StepResponse>> stream_;
  bool finished_ = false;
  bool silent_ = false;
};

}  // namespace posed::client
