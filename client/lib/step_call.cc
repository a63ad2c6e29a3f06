#include "client/lib/step_call.h"

#include <algorithm>

namespace posed::client {

StepCall::StepCall(const std::string& address, const Options& options, bool hasty)
    : address_(address),
      channel_(Dial(address, options, hasty)),
      stub_(v1::WorldService::NewStub(channel_)) {}

StepCall::~StepCall() {
  if (stream_ && !finished_) {
    context_.TryCancel();
    Finish();
  }
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) continue;
}

Result<void> StepCall::Step(const v1::StepRequest& request, v1::StepResponse& reply,
                            std::chrono::milliseconds patience) {
  // A caller's way of saying "for ever" must not overflow.
  patience_ = std::min<std::chrono::milliseconds>(patience, std::chrono::years(1));
  if (!stream_) {
    stream_ = stub_->AsyncStepStream(&context_, &queue_, this);
    if (!Await(1)) return Finish();
  }
  stream_->Write(request, this);
  stream_->Read(&reply, this);
  if (!Await(2)) return Finish();
  return {};
}

bool StepCall::Await(int operations) {
  const auto deadline = std::chrono::system_clock::now() + patience_;
  bool all = true;
  for (; operations > 0; --operations) {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::TIMEOUT) {
      silent_ = true;
      context_.TryCancel();
      queue_.Next(&tag, &ok);
    }
    all &= ok;
  }
  return all && !silent_;
}

Failure StepCall::Finish() {
  grpc::Status status;
  stream_->Finish(&status, this);
  Await(1);
  finished_ = true;
  if (silent_) {
    return Fail(ErrorCode::kDeadlineExceeded, "the daemon at {} has been silent for {} ms",
                address_, patience_.count());
  }
  if (status.ok()) {
    return Fail(ErrorCode::kUnavailable, "the daemon at {} closed the stream", address_);
  }
  return Explain(status, address_, *channel_);
}

}  // namespace posed::client
