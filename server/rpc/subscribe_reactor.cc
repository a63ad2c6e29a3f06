#include "server/rpc/subscribe_reactor.h"

#include <deque>
#include <mutex>

#include "server/rpc/actor_rights.h"
#include "server/rpc/services.h"
#include "server/rpc/subscription_messages.h"
#include "server/stream/broadcasts.h"

namespace posed {
namespace {

class SubscribeReactor final
    : public grpc::ServerBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse>,
      public SubscriberTransport {
 public:
  SubscribeReactor(Call& call, const Backend& backend) : call_(call), backend_(backend) {
    StartRead(&request_);
  }

  // A read is under way whenever it has a seat, so this also hears of a call that is cancelled.
  void OnReadDone(bool got_message) override {
    if (!got_message) return Leave({});
    if (!request_.has_open() || broadcast_) return GoOn(Handle());
    call_.FindStream(request_.open().world(), [this](Result<WorldRegistry::Host> world) {
      GoOn(world ? Open(*std::move(world)) : Failure(world.error()));
    });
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
    // One that has stalled may never read again, and must not hold a window of frames for ever.
    if (!status && status.error().code == ErrorCode::kAborted && !outbox_.empty())
      outbox_.resize(1);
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

  void GoOn(const Status& handled) {
    if (!handled) return Leave(handled);
    const std::scoped_lock lock(mutex_);
    if (!ending_) StartRead(&request_);
  }

  void Leave(const Status& status) {
    broadcast_ ? broadcast_->Dismiss(seat_, status) : End(status);
  }

  Status Handle() {
    if (request_.has_open() || !broadcast_) {
      return Invalid("a stream's first request is 'open', and no other is");
    }
    switch (request_.kind_case()) {
      case v1::SubscribeRequest::kInterest: {
        Interest interest =
            POSED_TRY(ReadInterest(request_.interest(), *backend_.assets.library()));
        interest.visible = VisibleActors(call_.claims());
        broadcast_->SetInterest(seat_, std::move(interest));
        return {};
      }
      case v1::SubscribeRequest::kAcknowledge:
        broadcast_->Acknowledge(seat_, Tick{request_.acknowledge()});
        return {};
      case v1::SubscribeRequest::kWindow:
        broadcast_->SetWindow(seat_, POSED_TRY(ReadWindow(request_.window())));
        return {};
      case v1::SubscribeRequest::kPing: {
        v1::SubscribeResponse response;
        response.mutable_pong()->set_ping(request_.ping());
        response.mutable_pong()->set_time(world_->Now());
        Answer(std::move(response));
        return {};
      }
      default:
        return Invalid("the request is of no kind that this daemon knows");
    }
  }

  Status Open(WorldRegistry::Host world) {
    world_ = std::move(world);
    const v1::OpenSubscription& open = request_.open();
    v1::SubscribeResponse response;
    SubscriptionSettings settings = POSED_TRY(
        ReadOpening(open, *world_, *backend_.assets.library(), *response.mutable_subscribed()));
    settings.interest.visible = VisibleActors(call_.claims());
    Answer(std::move(response));
    broadcast_ = backend_.broadcasts.Of(*world_);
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
  Call& call_;
  const Backend backend_;
  v1::SubscribeRequest request_;
  std::shared_ptr<WorldHost> world_;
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
    Call& call, const Backend& backend) {
  return new SubscribeReactor(call, backend);
}

}  // namespace posed
