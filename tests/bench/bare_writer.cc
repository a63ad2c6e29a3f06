// The baseline for what a subscriber costs: a server that only writes. Every caller of Subscribe
// gets one ready-made message of BYTES at RATE a second, and nothing is read.
//
//   bare_writer BYTES RATE

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <list>
#include <mutex>
#include <thread>

#include <absl/synchronization/mutex.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "posed/v1/stream_service.grpc.pb.h"

namespace posed::bench {
namespace {

// It lasts as long as the process, which its benchmark kills.
class Stream final : public grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse> {
 public:
  void Write(const v1::SubscribeResponse& message) {
    if (!writing_.exchange(true)) StartWrite(&message);
  }
  void OnWriteDone(bool delivered) override { writing_ = !delivered; }
  void OnDone() override {}

 private:
  std::atomic<bool> writing_ = false;
};

class Service final : public v1::StreamService::CallbackService {
 public:
  grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>* Subscribe(
      grpc::CallbackServerContext* /*context*/) override {
    const std::scoped_lock lock(mutex_);
    return &streams_.emplace_back();
  }

  void Write(const v1::SubscribeResponse& message) {
    const std::scoped_lock lock(mutex_);
    for (Stream& stream : streams_) stream.Write(message);
  }

 private:
  std::mutex mutex_;
  std::list<Stream> streams_;
};

[[noreturn]] void Serve(size_t bytes, int rate) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As the daemon does.
  Service service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const auto server = builder.BuildAndStart();
  std::fprintf(stderr, "listening on 127.0.0.1:%d\n", port);

  v1::SubscribeResponse message;
  message.mutable_frame()->set_poses(std::string(bytes, 'p'));
  for (auto due = std::chrono::steady_clock::now();; service.Write(message)) {
    std::this_thread::sleep_until(due += std::chrono::microseconds(1'000'000 / rate));
  }
}

}  // namespace
}  // namespace posed::bench

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  posed::bench::Serve(std::strtoul(argv[1], nullptr, 10),
                      std::max(1, static_cast<int>(std::strtol(argv[2], nullptr, 10))));
}
