#include "server/rpc/subscribe_reactor.h"

#include <deque>
#include <mutex>

#include "server/rpc/services.h"
#include "server/rpc/subscription_messages.h"
#include "server/stream/broadcasts.h"

namespace posed {
namespace {

class SubscribeReactor final
    : public grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>,
      public SubscriberTransport {
 public:
  explicit SubscribeReactor(const Backend& backend) : backend_(backend) { StartRead(&request_); }

  // A read is always under way, so this also hears of a call that is cancelled.
  void OnReadDone(bool got_message) override {
    const Status status = got_message ? Handle() : Status();
    if (!got_message || !status)
      return broadcast_ ? broadcast_->Dismiss(seat_, status) : End(status);
    const std::scoped_lock lock(mutex_);
    if (!ending_) StartRead(&request_);
  }

  size_t Send(Parcel& parcel) override {
    if (!parcel.messages) parcel.messages = std::make_shared<Messages>(WriteParcel(parcel));
    const auto messages = std::static_pointer_cast<const Messages>(parcel.messages);
    const std::scoped_lock lock(mutex_);
    Queue({messages, true});
    return messages->bytes;
  }

  size_t Backlog() const override {
    const std::scoped_lock lock(mutex_);
    return frames_waiting_;
  }

  void End(const Status& status) override {
    std::unique_lock lock(mutex_);
    ending_ = status;
    if (outbox_.empty()) Conclude(std::move(lock));
  }

  void OnWriteDone(bool delivered) override {
    std::unique_lock lock(mutex_);
    broken_ |= !delivered;
    if (++part_ == outbox_.front().messages->parts.size()) {
      part_ = 0;
      frames_waiting_ -= outbox_.front().is_frame ? 1 : 0;
      outbox_.pop_front();
    }
    if (broken_) outbox_.clear();
    if (!outbox_.empty()) return WriteNext();
    if (ending_) Conclude(std::move(lock));
  }

  void OnDone() override { delete this; }

 private:
  // More of these than the first response and one pong, and pings are not answered.
  static constexpr size_t kMaxRepliesWaiting = 2;

  struct Letter {
    std::shared_ptr<const Messages> messages;
    bool is_frame;
  };

  Status Handle() {
    if (request_.has_open() == (broadcast_ != nullptr)) {
      return Invalid("a stream's first request is 'open', and no other is");
    }
    switch (request_.kind_case()) {
      case v1::SubscribeRequest::kOpen:
        return Open(request_.open());
      case v1::SubscribeRequest::kInterest:
        broadcast_->SetInterest(
            seat_, POSED_TRY(ReadInterest(request_.interest(), *backend_.assets.library())));
        return {};
      case v1::SubscribeRequest::kAcknowledge:
        broadcast_->Acknowledge(seat_, Tick{request_.acknowledge()});
        return {};
      case v1::SubscribeRequest::kWindow:
        broadcast_->SetWindow(seat_, POSED_TRY(ReadWindow(request_.window())));
        return {};
      case v1::SubscribeRequest::kPing: {
        v1::SubscribeResponse response;
        response.mutable_pong()->set_ping(request_.ping());
        response.mutable_pong()->set_time(broadcast_->Now());
        Answer(std::move(response));
        return {};
      }
      default:
        return Invalid("the request is of no kind that this daemon knows");
    }
  }

  Status Open(const v1::OpenSubscription& open) {
    const auto world = POSED_TRY(backend_.worlds.Find(open.world()));
    v1::SubscribeResponse response;
    SubscriptionSettings settings = POSED_TRY(
        ReadOpening(open, *world, *backend_.assets.library(), *response.mutable_subscribed()));
    Answer(std::move(response));
    broadcast_ = backend_.broadcasts.Of(*world);
    seat_ = broadcast_->Join(std::move(settings), *this);
    return {};
  }

  void Answer(v1::SubscribeResponse response) {
    auto messages = std::make_shared<Messages>();
    messages->parts.push_back(std::move(response));
    const std::scoped_lock lock(mutex_);
    if (outbox_.size() < frames_waiting_ + kMaxRepliesWaiting) Queue({std::move(messages), false});
  }

  // These two want the lock.
  void Queue(Letter letter) {
    if (ending_ || broken_) return;
    frames_waiting_ += letter.is_frame ? 1 : 0;
    outbox_.push_back(std::move(letter));
    if (outbox_.size() == 1) WriteNext();
  }
  void WriteNext() { StartWrite(&outbox_.front().messages->parts[part_]); }

  // The reactor may be gone before Finish returns.
  void Conclude(std::unique_lock<std::mutex> lock) {
    const grpc::Status status = ToGrpc(ending_.value());
    lock.unlock();
    Finish(status);
  }

  // These belong to whoever is reading.
  const Backend backend_;
  v1::SubscribeRequest request_;
  std::shared_ptr<Broadcast> broadcast_;
  Broadcast::Seat seat_{};

  mutable std::mutex mutex_;
  std::deque<Letter> outbox_;  // The first is being written.
  size_t part_ = 0;
  size_t frames_waiting_ = 0;
  bool broken_ = false;
  std::optional<Status> ending_;
};

}  // namespace

grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>* NewSubscribeReactor(
    const Backend& backend) {
  return new SubscribeReactor(backend);
}

}  // namespace posed
