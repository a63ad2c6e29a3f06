#include "posed/client/watcher.h"

#include <atomic>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/frame_joiner.h"

namespace posed::client {

class Watcher::Stream {
 public:
  Stream(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request)
      : connection_(std::move(connection)),
        reader_(connection_->streams().Watch(&context_, request)) {}

  ~Stream() {
    if (!ended_) Abandon();
  }

  Result<std::optional<Frame>> Next() {
    while (!ended_) {
      v1::WatchResponse part;
      if (cancelled_) {
        Abandon();
      } else if (!reader_->Read(&part)) {
        Finish();
      } else {
        bytes_received_ += part.ByteSizeLong();
        Result<std::optional<Frame>> frame = joiner_.Add(std::move(part));
        if (!frame) {
          failure_.emplace(std::move(frame).error());
          Abandon();
        } else if (frame->has_value()) {
          return frame;
        }
      }
    }
    if (failure_) return *failure_;
    return std::optional<Frame>();
  }

  void Cancel() {
    cancelled_ = true;
    context_.TryCancel();
  }

  uint64_t bytes_received() const { return bytes_received_; }

 private:
  void Abandon() {
    Cancel();
    // gRPC gives the status only after the last message that it holds.
    for (v1::WatchResponse unwanted; reader_->Read(&unwanted);) continue;
    Finish();
  }

  void Finish() {
    const grpc::Status status = reader_->Finish();
    ended_ = true;
    if (cancelled_) return;
    if (!status.ok()) {
      failure_ = connection_->Explain(status);
    } else if (joiner_.midway()) {
      failure_ = Fail(ErrorCode::kDataLoss, "the stream ended in the middle of a frame");
    }
  }

  std::shared_ptr<const Connection> connection_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReader<v1::WatchResponse>> reader_;
  FrameJoiner joiner_;
  bool ended_ = false;
  std::optional<Failure> failure_;

  // Other threads touch only these and the context.
  std::atomic<bool> cancelled_ = false;
  std::atomic<uint64_t> bytes_received_ = 0;
};

Watcher::Watcher(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request)
    : stream_(std::make_unique<Stream>(std::move(connection), request)) {}

Watcher::Watcher(Watcher&& other) noexcept = default;
Watcher& Watcher::operator=(Watcher&& other) noexcept = default;
Watcher::~Watcher() = default;

Result<std::optional<Frame>> Watcher::Next() { return stream_->Next(); }
void Watcher::Cancel() { stream_->Cancel(); }
uint64_t Watcher::bytes_received() const { return stream_->bytes_received(); }

}  // namespace posed::client
