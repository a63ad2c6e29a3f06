#include "server/stream/broadcast.h"

#include <algorithm>
#include <utility>

namespace posed {
namespace {

// Comparing views costs something too, so each is held against only this many.
constexpr size_t kViewsCompared = 32;

}  // namespace

Broadcast::Broadcast(const WorldSettings& world, Time time, std::shared_ptr<const EventLog> log,
                     Services services)
    : clocked_(!world.stepped),
      log_(std::move(log)),
      services_(services),
      strand_(services.workers),
      newest_time_(time),
      round_{*log_, world.tick_rate} {}

void Broadcast::OnFrame(const std::shared_ptr<const Frame>& frame) {
  {
    const std::scoped_lock lock(mutex_);
    newest_ = frame;
    newest_time_ = frame->time();
    newest_came_ = WallClock::now();
  }
  Wake();
}

void Broadcast::OnClose(const Error& reason) {
  strand_.Post([this, self = shared_from_this(), reason] {
    closed_ = reason;
    Serve(true);
    while (!subscribers_.empty()) End(subscribers_.begin()->first, Failure(reason));
  });
}

double Broadcast::Now() const {
  const std::scoped_lock lock(mutex_);
  const std::chrono::duration<double> since = WallClock::now() - newest_came_;
  return ToSeconds(newest_time_) + (clocked_ ? since.count() : 0);
}

Broadcast::Seat Broadcast::Join(SubscriptionSettings settings, SubscriberTransport& transport) {
  std::unique_lock lock(mutex_);
  const Seat seat{++seats_};
  lock.unlock();
  strand_.Post([this, self = shared_from_this(), seat, settings = std::move(settings),
                &transport]() mutable {
    if (closed_) return transport.End(Failure(*closed_));
    auto view = std::make_shared<View>(settings.first_sequence);
    Look(*view, settings.recipes, settings.error, std::move(settings.interest));
    if (subscribers_.empty()) WatchForStalls();
    subscribers_.emplace(
        seat, Subscriber{&transport, std::move(view), settings.window, settings.first_sequence});
    Wake();
  });
  return seat;
}

template <typename Change>
void Broadcast::With(Seat seat, Change change) {
  strand_.Post([self = shared_from_this(), seat, change = std::move(change)]() mutable {
    const auto found = self->subscribers_.find(seat);
    if (found == self->subscribers_.end()) return;
    if (const Status status = change(found->second); !status) self->End(seat, status);
  });
}

void Broadcast::SetInterest(Seat seat, Interest interest) {
  With(seat, [this, interest = std::move(interest)](Subscriber& subscriber) mutable {
    std::shared_ptr<View>& view = subscriber.view;
    if (view.use_count() > 1) view = std::make_shared<View>(*view);
    const Quality& quality = view->coder().quality();
    Look(*view, quality.recipes, quality.error, std::move(interest));
    return Status();
  });
}

void Broadcast::SetWindow(Seat seat, uint32_t window) {
  With(seat, [this, window](Subscriber& subscriber) {
    subscriber.window = window;
    Wake();
    return Status();
  });
}

void Broadcast::Acknowledge(Seat seat, Tick tick) {
  With(seat, [this, tick](Subscriber& subscriber) -> Status {
    std::deque<Tick>& waiting = subscriber.unacknowledged;
    const auto found = std::ranges::find(waiting, tick);
    if (found == waiting.end()) {
      return Invalid("tick {} was acknowledged, and no frame of it awaits that", Number(tick));
    }
    if (waiting.size() >= subscriber.window) Wake();
    waiting.erase(waiting.begin(), found + 1);
    return {};
  });
}

void Broadcast::Dismiss(Seat seat, Status status) {
  strand_.Post(
      [self = shared_from_this(), seat, status = std::move(status)] { self->End(seat, status); });
}

void Broadcast::Look(View& view, bool recipes, double error, Interest interest) {
  Quality quality{recipes, error, recipes ? std::vector<std::string>() : interest.joints};
  std::weak_ptr<PoseCoder>& known = coders_[quality];
  std::shared_ptr<PoseCoder> coder = known.lock();
  if (!coder) {
    known = coder =
        std::make_shared<PoseCoder>(std::move(quality), schemas_, services_.packs.shelf());
    std::erase_if(coders_, [](const auto& entry) { return entry.second.expired(); });
  }
  view.Look(std::make_shared<const Interest>(std::move(interest)), std::move(coder));
}

void Broadcast::Wake() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(awake_, true))
    strand_.Post([self = shared_from_this()] { self->Serve(false); });
}

void Broadcast::TakeNews() {
  std::unique_lock lock(mutex_);
  awake_ = false;
  std::shared_ptr<const Frame> newest = std::move(newest_);
  lock.unlock();
  if (newest) frame_ = std::move(newest);
}

// The last frame goes to everyone, so that no event is left behind.
void Broadcast::Serve(bool last) {
  TakeNews();
  if (!frame_) return;
  std::vector<Party> parties = GatherParties(last);
  if (parties.empty()) return;
  round_.frame = frame_.get();
  round_.space.Reset(*frame_);
  for (Party& party : parties) party.status = party.view->Plan(round_);
  for (Party& party : parties) party.view->coder().Code(*frame_);
  std::vector<std::shared_ptr<View>> settled;
  for (Party& party : parties) Deliver(party, settled);
  round_.digests.clear();
  services_.packs.Tidy();
}

std::vector<Broadcast::Party> Broadcast::GatherParties(bool last) {
  std::map<const View*, Party> by_view;
  for (auto next = subscribers_.begin(); next != subscribers_.end();) {
    auto& [seat, subscriber] = *next++;
    if (const auto cursor = std::exchange(subscriber.unchecked_cursor, {});
        cursor > frame_->end_sequence()) {
      End(seat,
          Fail(ErrorCode::kOutOfRange, "the cursor is at event {}, and the world's next is {}",
               *cursor, frame_->end_sequence()));
    } else if (subscriber.view->Due(*frame_, last) && (last || !subscriber.blocked())) {
      Party& party = by_view[subscriber.view.get()];
      party.view = std::move(subscriber.view);
      party.seats.push_back(seat);
    }
  }
  std::vector<Party> parties;
  parties.reserve(by_view.size());
  for (auto& [view, party] : by_view) {
    // Those who cannot take this frame stay behind with the view as it is.
    if (party.view.use_count() > 1) party.view = std::make_shared<View>(*party.view);
    parties.push_back(std::move(party));
  }
  return parties;
}

void Broadcast::Deliver(Party& party, std::vector<std::shared_ptr<View>>& settled) {
  if (!party.status) {
    for (const Seat seat : party.seats) End(seat, party.status);
    return;
  }
  std::shared_ptr<View> view = party.view;
  Parcel parcel = view->Write(round_);
  if (view->forgetful()) {
    const auto twin =
        std::ranges::find_if(settled, [&](const auto& other) { return view->Equals(*other); });
    if (twin != settled.end()) {
      view = *twin;
    } else if (settled.size() < kViewsCompared) {
      settled.push_back(view);
    }
  }
  size_t bytes = 0;
  const WallClock::time_point now = WallClock::now();
  for (const Seat seat : party.seats) {
    Subscriber& subscriber = subscribers_.at(seat);
    subscriber.view = view;
    subscriber.unacknowledged.push_back(frame_->tick());
    subscriber.last_sent = now;
    bytes = subscriber.transport->Send(parcel);
  }
  view->Charge(bytes);
}

void Broadcast::End(Seat seat, const Status& status) {
  const auto gone = subscribers_.extract(seat);
  if (gone.empty()) return;
  gone.mapped().transport->End(status);
  if (subscribers_.empty()) strand_.CancelTimer();
}

void Broadcast::WatchForStalls() {
  strand_.SetTimer(WallClock::now() + services_.patience / 8, [this, self = shared_from_this()] {
    const WallClock::time_point limit = WallClock::now() - services_.patience;
    for (auto next = subscribers_.begin(); next != subscribers_.end();) {
      const auto& [seat, subscriber] = *next++;
      if (!subscriber.blocked() || subscriber.last_sent > limit) continue;
      End(seat,
          Fail(
              ErrorCode::kAborted,
              "the stream's window has been full for {:g} s: read its frames, and acknowledge them",
              std::chrono::duration<double>(services_.patience).count()));
    }
    if (!subscribers_.empty()) WatchForStalls();
  });
}

}  // namespace posed
