#include "client/lib/link.h"

#include <algorithm>
#include <vector>

#include "client/lib/connection.h"

namespace posed::client {
namespace {

class CallLink final
    : public Link,
      private grpc::ClientBidiReactor<v1::SubscribeRequest, v1::SubscribeResponse> {
 public:
  CallLink(const std::string& address, const Options& options, bool hasty,
           const v1::OpenSubscription& open, Doorbell& bell)
      : address_(address),
        bell_(bell),
        channel_(Dial(address, options, hasty)),
        stub_(v1::StreamService::NewStub(channel_)) {
    *outgoing_.mutable_open() = open;
    stub_->async()->Subscribe(&context_, this);
    AddHold();  // Since Send starts writes from outside the reactions.
    StartWrite(&outgoing_);
    StartRead(&incoming_);
    StartCall();
  }

  ~CallLink() override {
    Cancel();
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return done_; });
  }

  void Send(v1::SubscribeRequest request) override {
    const std::scoped_lock lock(mutex_);
    if (closed_) return;
    const auto same =
        std::ranges::find(waiting_, request.kind_case(), &v1::SubscribeRequest::kind_case);
    (same != waiting_.end() ? *same : waiting_.emplace_back()) = std::move(request);
    if (!writing_) WriteNext();
  }

  News Take() override {
    const std::scoped_lock lock(mutex_);
    return inbox_.Take();
  }

  void Cancel() override { context_.TryCancel(); }

  bool done() const override {
    const std::scoped_lock lock(mutex_);
    return done_;
  }

 private:
  void WriteNext() {
    writing_ = !closed_ && !waiting_.empty();
    if (!writing_) return;
    outgoing_ = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    StartWrite(&outgoing_);
  }

  void OnWriteDone(bool ok) override {
    const std::scoped_lock lock(mutex_);
    closed_ |= !ok;
    WriteNext();
  }

  void OnReadDone(bool ok) override {
    std::unique_lock lock(mutex_);
    if (ok && incoming_.has_subscribed()) inbox_.Add(RouteOf(context_));
    opened_ |= ok;
    if (!ok) {
      closed_ = true;
      lock.unlock();
      return RemoveHold();
    }
    const Result<bool> news = inbox_.Add(incoming_, std::chrono::steady_clock::now());
    if (!news) inbox_.End(news.error());
    lock.unlock();
    if (!news) Cancel();
    if (news.value_or(true)) bell_.Ring();
    StartRead(&incoming_);
  }

  void OnDone(const grpc::Status& status) override {
    const Failure failure =
        status.ok() ? Fail(ErrorCode::kUnavailable, "the daemon at {} closed the stream", address_)
                    : Explain(status, address_, *channel_);
    // The owner may destroy this and the bell as soon as the lock is free.
    const std::scoped_lock lock(mutex_);
    if (!opened_) inbox_.Add(RouteOf(context_));
    inbox_.End(failure.value());
    done_ = true;
    bell_.Ring();
    finished_.notify_one();
  }

  const std::string address_;
  Doorbell& bell_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<v1::StreamService::Stub> stub_;
  grpc::ClientContext context_;
  v1::SubscribeResponse incoming_;

  mutable std::mutex mutex_;
  std::condition_variable finished_;
  Inbox inbox_;
  v1::SubscribeRequest outgoing_;
  std::vector<v1::SubscribeRequest> waiting_;
  bool opened_ = false;
  bool writing_ = true;
  bool closed_ = false;  // No write may start.
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Link> Link::Open(const std::string& address, const Options& options, bool hasty,
                                 const v1::OpenSubscription& open, Doorbell& bell) {
  return std::make_unique<CallLink>(address, options, hasty, open, bell);
}

}  // namespace posed::client
