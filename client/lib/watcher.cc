#include "posed/client/watcher.h"

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/frame_joiner.h"
#include "client/lib/timing.h"

namespace posed::client {

class Watcher::Stream {
 public:
  Stream(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request)
      : connection_(std::move(connection)), request_(request) {
    Open(connection_->router().For());
  }

  ~Stream() {
    if (!ended_) Abandon();
  }

  Result<std::optional<WatchFrame>> Next() {
    while (!ended_) {
      v1::WatchResponse part;
      if (cancelled_) {
        Abandon();
      } else if (!reader_->Read(&part)) {
        Finish();
      } else {
        if (!std::exchange(begun_, true)) Learn();
        bytes_received_ += part.ByteSizeLong();
        Result<std::optional<WatchFrame>> frame = joiner_.Add(std::move(part));
        if (!frame) {
          failure_.emplace(std::move(frame).error());
          Abandon();
        } else if (frame->has_value()) {
          return frame;
        }
      }
    }
    if (failure_) return *failure_;
    return std::optional<WatchFrame>();
  }

  void Cancel() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    context_->TryCancel();
  }

  uint64_t bytes_received() const { return bytes_received_; }

 private:
  void Open(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    reader_.reset();
    line_ = connection_->LineTo(address);
    context_.emplace();
    reader_ = line_->Get<v1::StreamService::Stub>().Watch(&*context_, request_);
  }

  std::optional<v1::Route> Learn() {
    std::optional<v1::Route> route = RouteOf(*context_);
    if (route) connection_->router().Learn(request_.world(), *route);
    return route;
  }

  // Only before its first frame, since a watch cannot resume its events.
  bool Reopen(const grpc::Status& status) {
    if (begun_ || cancelled_ || !IsLoss(static_cast<ErrorCode>(status.error_code()))) return false;
    const std::optional<v1::Route> route = Learn();
    if (!connection_->TurnAway(line_->address(), route, ++failures_) ||
        std::chrono::steady_clock::now() - start_ > connection_->options().timeout) {
      return false;
    }
    std::this_thread::sleep_for(RetryPause(failures_));
    Open(connection_->router().For(request_.world()));
    return true;
  }

  void Abandon() {
    Cancel();
    // gRPC gives the status only after the last message that it holds.
    for (v1::WatchResponse unwanted; reader_->Read(&unwanted);) continue;
    Finish();
  }

  void Finish() {
    const grpc::Status status = reader_->Finish();
    if (Reopen(status)) return;
    ended_ = true;
    if (cancelled_) return;
    if (!status.ok()) {
      failure_ = line_->Explain(status);
    } else if (joiner_.midway()) {
      failure_ = Fail(ErrorCode::kDataLoss, "the stream ended in the middle of a frame");
    }
  }

  std::shared_ptr<const Connection> connection_;
  const v1::WatchRequest request_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int failures_ = 0;
  bool begun_ = false;
  std::shared_ptr<Line> line_;
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReader<v1::WatchResponse>> reader_;
  FrameJoiner joiner_;
  bool ended_ = false;
  std::optional<Failure> failure_;

  // Other threads touch only these and the context.
  std::mutex mutex_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<uint64_t> bytes_received_ = 0;
};

Watcher::Watcher(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request)
    : stream_(std::make_unique<Stream>(std::move(connection), request)) {}

Watcher::Watcher(Watcher&& other) noexcept = default;
Watcher& Watcher::operator=(Watcher&& other) noexcept = default;
Watcher::~Watcher() = default;

Result<std::optional<WatchFrame>> Watcher::Next() { return stream_->Next(); }
void Watcher::Cancel() { stream_->Cancel(); }
uint64_t Watcher::bytes_received() const { return stream_->bytes_received(); }

}  // namespace posed::client
