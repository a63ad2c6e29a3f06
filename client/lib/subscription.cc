#include "posed/client/subscription.h"

#include <algorithm>
#include <atomic>
#include <random>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/link.h"
#include "client/lib/timing.h"
#include "client/lib/view.h"

namespace posed::client {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A ping costs the daemon about as much as a frame, so only a stream's first few come quickly.
constexpr uint64_t kQuickPings = 4;
constexpr Seconds kQuickPingWait{0.1};
constexpr Seconds kPingWait{2};

// A cluster mends itself within a lease, and a subscriber should be back soon after.
constexpr Seconds kClusterPingWait{1};
constexpr Seconds kClusterBackoff{0.4};

double SecondsOf(Instant instant) { return Seconds(instant.time_since_epoch()).count(); }

// A caller's way of saying "for ever" must not overflow.
Instant After(Instant start, Seconds wait) {
  constexpr Seconds kAges{1e9};
  return start + std::chrono::duration_cast<Clock::duration>(std::clamp(wait, {}, kAges));
}

// `opened` is whether the stream that failed had begun. If so, kNotFound means that the world was
// deleted, and kUnauthenticated that there may be a new token. If not, a daemon that has restarted
// may yet be given the world.
bool MayMend(ErrorCode code, bool opened) {
  using enum ErrorCode;
  return IsLoss(code) || code == kAborted || code == (opened ? kUnauthenticated : kNotFound);
}

}  // namespace

class Subscription::Stream {
 public:
  Stream(const std::shared_ptr<const Connection>& connection, v1::OpenSubscription open,
         const SubscribeOptions& options)
      : connection_(connection),
        world_(open.world()),
        options_(options),
        fixed_window_(open.window() != 0),
        view_({connection, &connection->packs()},
              open.has_resume() ? std::optional(open.resume()) : std::nullopt),
        open_(std::move(open)),
        cursor_(view_.cursor()) {
    if (open_.format_version() == 0) open_.set_format_version(wire::kFormatVersion);
    if (open_.simulation_version() == 0) open_.set_simulation_version(kSimulationVersion);
    if (!fixed_window_) open_.set_window(kDefaultWindow);
    Open();
  }

  Result<const SubscriptionFrame*> Next(Instant deadline) {
    while (!failure_) {
      std::erase_if(dropped_, [&](const auto& link) { return link_ && link->done(); });
      if (cancelled_) {
        End({ErrorCode::kCancelled, "the subscription was cancelled"});
        break;
      }
      if (reopen_.exchange(false)) {
        Drop();
        wake_ = {};
      }
      if (!link_ && Clock::now() >= wake_) Open();
      if (link_) {
        if (const SubscriptionFrame* frame = Handle(link_->Take())) return frame;
      }
      if (failure_) break;
      if (Clock::now() >= deadline) return nullptr;
      bell_.WaitUntil(std::min(deadline, wake_));
    }
    return Failure(*failure_);
  }

  const View& view() const { return view_; }

  void SetInterest(v1::Interest interest) {
    v1::SubscribeRequest request;
    *request.mutable_interest() = interest;
    const std::scoped_lock lock(mutex_);
    *open_.mutable_interest() = std::move(interest);
    if (link_) link_->Send(std::move(request));
  }

  void Reconnect() { Interrupt(reopen_); }
  void Cancel() { Interrupt(cancelled_); }

  std::optional<v1::EventCursor> cursor() const {
    const std::scoped_lock lock(mutex_);
    return cursor_;
  }

  double ServerTime() const {
    const std::scoped_lock lock(mutex_);
    return WorldTime();
  }

  double RenderTime() {
    const std::scoped_lock lock(mutex_);
    const bool runs = subscribed_ && !subscribed_->stepped();
    const double delay = runs ? clock_.round_trip().value_or(0) / 2 + 2 / FrameRate() : 0;
    render_time_ = std::max(render_time_, WorldTime() - options_.render_delay.value_or(delay));
    return render_time_;
  }

  SubscriptionStatus status() const {
    const std::scoped_lock lock(mutex_);
    return {connected_, subscribed_.value_or(v1::Subscribed()), last_error_, open_.window(),
            clock_.round_trip()};
  }

 private:
  // What starts afresh with each link.
  struct Exchange {
    Instant start{};
    std::optional<Instant> asked;  // While the open or a ping awaits its answer.
    std::optional<v1::Route> route;
    Instant next_ping{};
    uint64_t pings = 0;
    uint32_t unacknowledged = 0;
  };

  void Interrupt(std::atomic<bool>& flag) {
    const std::scoped_lock lock(mutex_);
    flag = true;
    if (link_) link_->Cancel();
    bell_.Ring();
  }

  void Open() {
    const std::scoped_lock lock(mutex_);
    if (cursor_) *open_.mutable_resume() = *cursor_;
    if (subscribed_) open_.clear_were_in_view();  // Until then they are the caller's.
    for (const Actor& actor : view_.Actors()) open_.add_were_in_view(actor.id());
    link_ = Link::Open(address_, connection_->options(), connection_->router().lease().has_value(),
                       open_, bell_);
    const Instant now = Clock::now();
    exchange_ = {.start = now, .asked = now};
  }

  void Drop() {
    const std::scoped_lock lock(mutex_);
    connected_ = false;
    if (link_) dropped_.emplace_back(std::move(link_))->Cancel();
  }

  void End(Error error) {
    Drop();
    failure_ = std::move(error);
  }

  void Lose(Error error) {
    const Instant now = Clock::now();
    if (failures_ == 0) lost_ = now;
    const bool sent_on = exchange_.route && exchange_.route->redirected();
    const bool elsewhere = IsLoss(error.code) && ChooseDaemon(error.code);
    const bool may_retry =
        subscribed_ ? options_.reconnect && MayMend(error.code, connected_) : elsewhere;
    const bool again =
        may_retry && exchange_.start < After(lost_, subscribed_ ? options_.give_up_after
                                                                : connection_->options().timeout);
    Drop();
    const double chance = std::uniform_real_distribution<>()(random_);
    const Seconds longest = connection_->router().lease()
                                ? std::min<Seconds>(options_.max_backoff, kClusterBackoff)
                                : options_.max_backoff;
    wake_ = After(now, Seconds(Backoff(++failures_, Seconds(options_.first_backoff).count(),
                                       longest.count(), chance)));
    if (sent_on && failures_ == 1) wake_ = now;
    if (!again) failure_ = error;
    const std::scoped_lock lock(mutex_);
    last_error_ = std::move(error);
  }

  // A daemon that has ended a stream is asked once more, since it may be a relay that is still
  // there.
  bool ChooseDaemon(ErrorCode loss) {
    const std::optional<v1::Route>& route = exchange_.route;
    if (connected_ && loss != ErrorCode::kDeadlineExceeded) return true;
    const bool hopeful =
        connection_->TurnAway(address_, connected_ ? std::nullopt : route, failures_ + 1);
    if (!route || !route->redirected()) address_ = connection_->router().For();
    if (route && route->redirected() && !route->owner().empty()) address_ = route->owner();
    return hopeful;
  }

  // A daemon whose epoch is over stops within a lease. If it goes on, etcd has started afresh.
  bool IsSuperseded(const v1::Subscribed& next) const {
    const auto lease = connection_->router().lease();
    return lease && subscribed_ && subscribed_->world_id() == next.world_id() &&
           subscribed_->epoch() > next.epoch() && Clock::now() < last_frame_ + 2 * *lease;
  }

  // Returns the frame if there is one, and sets `wake_`.
  const SubscriptionFrame* Handle(News news) {
    if (news.route) connection_->router().Learn(world_, exchange_.route.emplace(*news.route));
    if (news.subscribed && IsSuperseded(*news.subscribed)) {
      Lose(Fail(ErrorCode::kUnavailable, "the daemon at {} has an old epoch", address_).value());
      return nullptr;
    }
    if (news.subscribed) Begin(*news.subscribed);
    if (news.pong && exchange_.asked && news.pong->ping == exchange_.pings) Measure(*news.pong);
    if (news.end) {
      if (!cancelled_ && !reopen_) Lose(std::move(*news.end));
      return nullptr;
    }
    const Instant now = Clock::now();
    if (!exchange_.asked && now >= exchange_.next_ping) {
      exchange_.asked = now;
      v1::SubscribeRequest request;
      request.set_ping(++exchange_.pings);
      link_->Send(std::move(request));
    }
    if (news.frame) return Take(*news.frame);

    const std::chrono::milliseconds silence = std::min(
        options_.max_silence, connection_->router().lease().value_or(options_.max_silence));
    wake_ = exchange_.asked ? After(std::max(*exchange_.asked, news.last_heard), silence)
                            : exchange_.next_ping;
    if (exchange_.asked && now >= wake_) {
      Lose({ErrorCode::kDeadlineExceeded,
            fmt::format("the daemon at {} has been silent for {} ms", address_, silence.count())});
    }
    return nullptr;
  }

  void Begin(const v1::Subscribed& subscribed) {
    connection_->ExpectPacksFrom(address_);
    view_.Expect(subscribed);
    exchange_.asked.reset();
    const std::scoped_lock lock(mutex_);
    if (subscribed_ && subscribed_->world_id() != subscribed.world_id()) {
      clock_ = {};
      frame_time_ = render_time_ = 0;
    }
    subscribed_ = subscribed;
    connected_ = true;
  }

  void Measure(const News::Pong& pong) {
    const Instant sent = *std::exchange(exchange_.asked, std::nullopt);
    const Seconds usual = exchange_.route ? kClusterPingWait : kPingWait;
    exchange_.next_ping = After(sent, exchange_.pings < kQuickPings ? kQuickPingWait : usual);
    const std::scoped_lock lock(mutex_);
    clock_.Add(SecondsOf(sent), SecondsOf(pong.arrival), pong.time, SecondsOf(Clock::now()));
    const uint32_t window = WindowFor(*clock_.round_trip(), FrameRate());
    if (fixed_window_ || window == open_.window()) return;
    open_.set_window(window);
    v1::SubscribeRequest request;
    request.set_window(window);
    link_->Send(std::move(request));
    Acknowledge();  // A smaller window may be full already.
  }

  const SubscriptionFrame* Take(RawFrame& raw) {
    const Result<const SubscriptionFrame*> frame = view_.Apply(raw);
    if (!frame) {
      End(frame.error());
      return nullptr;
    }
    failures_ = 0;
    last_frame_ = raw.arrival;
    tick_ = (*frame)->tick;
    ++exchange_.unacknowledged;
    const std::scoped_lock lock(mutex_);
    cursor_ = view_.cursor();
    frame_time_ = (*frame)->time;
    Acknowledge();
    return *frame;
  }

  // These three need the lock.
  void Acknowledge() {
    if (exchange_.unacknowledged < std::max(1U, open_.window() / 2)) return;
    exchange_.unacknowledged = 0;
    v1::SubscribeRequest request;
    request.set_acknowledge(tick_);
    link_->Send(std::move(request));
  }

  double FrameRate() const {
    const uint32_t asked = open_.interest().rate();
    return std::min(asked != 0 ? asked : UINT32_MAX, subscribed_->tick_rate());
  }

  double WorldTime() const {
    if (!subscribed_ || subscribed_->stepped()) return frame_time_;
    return std::max(frame_time_, clock_.TimeAt(SecondsOf(Clock::now())).value_or(0));
  }

  const std::shared_ptr<const Connection> connection_;
  const std::string world_;
  const SubscribeOptions options_;
  const bool fixed_window_;
  Doorbell bell_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> reopen_ = false;

  // The reader's alone.
  std::string address_ = connection_->router().For();
  View view_;
  Exchange exchange_;
  uint64_t tick_ = 0;
  Instant last_frame_{};
  Instant wake_{};    // When something is next due, such as a ping or another attempt.
  int failures_ = 0;  // Since the last frame.
  Instant lost_{};    // When the first of those came.
  std::minstd_rand random_{std::random_device()()};
  std::optional<Error> failure_;
  std::vector<std::unique_ptr<Link>> dropped_;  // Kept until done, so that Poll never waits.

  // Only the reader changes `link_`, `connected_` and `subscribed_`, so it reads them unlocked.
  mutable std::mutex mutex_;
  v1::OpenSubscription open_;  // With the latest interest and window.
  std::optional<v1::EventCursor> cursor_;
  std::optional<v1::Subscribed> subscribed_;
  bool connected_ = false;
  std::optional<Error> last_error_;
  ClockSync clock_;
  double frame_time_ = 0;
  double render_time_ = 0;
  std::unique_ptr<Link> link_;
};

Subscription::Subscription(const std::shared_ptr<const Connection>& connection,
                           v1::OpenSubscription open, const SubscribeOptions& options)
    : stream_(std::make_unique<Stream>(connection, std::move(open), options)) {}

Subscription::Subscription(Subscription&& other) noexcept = default;
Subscription& Subscription::operator=(Subscription&& other) noexcept = default;
Subscription::~Subscription() = default;

Result<const SubscriptionFrame*> Subscription::Next() { return stream_->Next(Instant::max()); }
Result<const SubscriptionFrame*> Subscription::Next(std::chrono::nanoseconds timeout) {
  return stream_->Next(After(Clock::now(), timeout));
}
Result<const SubscriptionFrame*> Subscription::Poll() { return stream_->Next({}); }
std::vector<Actor> Subscription::Actors() const { return stream_->view().Actors(); }
std::optional<Actor> Subscription::Find(uint64_t id) const { return stream_->view().Find(id); }
void Subscription::SetInterest(v1::Interest interest) { stream_->SetInterest(std::move(interest)); }
void Subscription::Reconnect() { stream_->Reconnect(); }
void Subscription::Cancel() { stream_->Cancel(); }
std::optional<v1::EventCursor> Subscription::cursor() const { return stream_->cursor(); }
double Subscription::ServerTime() const { return stream_->ServerTime(); }
double Subscription::RenderTime() const { return stream_->RenderTime(); }
SubscriptionStatus Subscription::status() const { return stream_->status(); }

}  // namespace posed::client
