#include "server/stream/broadcast.h"

#include <algorithm>
#include <utility>

namespace posed {
namespace {

// Comparing views costs something too, so each is held against only this many.
constexpr size_t kViewsCompared = 32;

}  // namespace

Broadcast::Broadcast(uint32_t tick_rate, std::shared_ptr<const EventLog> log, Services services)
    : log_(std::move(log)),
      services_(services),
      strand_(services.workers),
      round_{*log_, tick_rate},
      shedding_(tick_rate, services.least_cores_to_shed) {}

void Broadcast::OnFrame(const std::shared_ptr<const Frame>& frame) {
  {
    const std::scoped_lock lock(mutex_);
    newest_ = frame;
  }
  Wake();
}

void Broadcast::OnClose(const Error& reason) {
  over_ = true;
  strand_.Post([this, self = shared_from_this(), reason] {
    closed_ = reason;
    Serve(true);
    while (!subscribers_.empty()) End(subscribers_.begin()->first, Failure(reason));
  });
}

Broadcast::Seat Broadcast::Join(SubscriptionSettings settings, SubscriberTransport& transport) {
  std::unique_lock lock(mutex_);
  const Seat seat{++seats_};
  lock.unlock();
  strand_.Post([this, self = shared_from_this(), seat, settings = std::move(settings),
                &transport]() mutable {
    if (closed_) return transport.End(Failure(*closed_));
    auto view = std::make_shared<View>(settings.first_sequence, std::move(settings.were_in_view));
    Subscriber subscriber{&transport, std::move(view), settings.window, settings.first_sequence,
                          std::make_shared<const Interest>(std::move(settings.interest))};
    Look(*subscriber.view, settings.recipes, settings.error, InterestOf(subscriber));
    if (subscribers_.empty()) WatchForStalls();
    subscribers_.emplace(seat, std::move(subscriber));
    ++meters.subscribers;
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
    subscriber.asked = std::make_shared<const Interest>(std::move(interest));
    LookAgain(subscriber, InterestOf(subscriber));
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
    const auto behind = static_cast<int64_t>(Number(frame_->tick()) - Number(tick));
    meters.lag.Add(std::chrono::nanoseconds(std::chrono::seconds(behind)) / round_.tick_rate);
    if (waiting.size() >= subscriber.window) Wake();
    waiting.erase(waiting.begin(), found + 1);
    return {};
  });
}

void Broadcast::Dismiss(Seat seat, Status status) {
  strand_.Post(
      [self = shared_from_this(), seat, status = std::move(status)] { self->End(seat, status); });
}

Interest Broadcast::InterestOf(Subscriber& subscriber) const {
  Interest interest =
      Lessened(*subscriber.asked, shedding_.level(), round_.tick_rate, subscriber.frame_bytes);
  subscriber.rationed = interest.bytes_per_second != subscriber.asked->bytes_per_second;
  return interest;
}

void Broadcast::LookAgain(Subscriber& subscriber, Interest interest) {
  std::shared_ptr<View>& view = subscriber.view;
  if (view.use_count() > 1) view = std::make_shared<View>(*view);
  const Quality& quality = view->coder().quality();
  Look(*view, quality.recipes, quality.error, std::move(interest));
}

// Those who share a view go on sharing one, or shedding would multiply the work.
void Broadcast::ApplyShedding() {
  std::multimap<const View*, std::pair<Interest, std::shared_ptr<View>>> successors;
  for (auto& [seat, subscriber] : subscribers_) {
    Interest interest = InterestOf(subscriber);
    const View* before = subscriber.view.get();
    const auto [first, end] = successors.equal_range(before);
    const auto same =
        std::find_if(first, end, [&](const auto& each) { return each.second.first == interest; });
    if (same != end) {
      subscriber.view = same->second.second;
    } else {
      LookAgain(subscriber, interest);
      successors.emplace(before, std::pair(std::move(interest), subscriber.view));
    }
  }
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
  if (!newest) return;
  frame_ = std::move(newest);
  round_.frame = frame_.get();
  round_.space.Reset(*frame_);
  if (shedding_.Note({frame_->tick(), late_ticks_, meters.encode.total()})) ApplyShedding();
}

// The last frame goes to everyone, so that no event is left behind.
void Broadcast::Serve(bool last) {
  TakeNews();
  if (!frame_) return;
  std::vector<Party> parties = GatherParties(last);
  if (parties.empty()) return;
  const std::chrono::nanoseconds start = ThreadTime();
  round_.first_sequence = frame_->end_sequence();
  for (Party& party : parties) party.status = party.view->Plan(round_);
  for (Party& party : parties) party.view->coder().Code(*frame_);
  std::vector<std::shared_ptr<View>> settled;
  for (Party& party : parties) Deliver(party, settled);
  round_.digest.reset();
  meters.encode.Add(ThreadTime() - start);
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
    NoteSent(subscriber, bytes);
  }
  view->Charge(bytes);
}

void Broadcast::NoteSent(Subscriber& subscriber, size_t bytes) const {
  ++meters.frames_sent;
  meters.bytes_sent += bytes;
  const std::optional<Tick> last = std::exchange(subscriber.last_tick, frame_->tick());
  if (!last) return;  // The first frame describes skeletons too, and so is no measure.
  if (!subscriber.rationed) subscriber.frame_bytes = bytes;
  const uint64_t due = (Number(frame_->tick()) - Number(*last)) *
                       RateOf(*subscriber.asked, round_.tick_rate) / round_.tick_rate;
  if (due > 1) meters.frames_skipped += due - 1;
}

void Broadcast::End(Seat seat, const Status& status) {
  const auto gone = subscribers_.extract(seat);
  if (gone.empty()) return;
  --meters.subscribers;
  gone.mapped().transport->End(status);
  if (subscribers_.empty()) strand_.CancelTimer();
}

// A stepped world may show one frame for hours.
void Broadcast::KeepPacks() {
  for (const auto& [quality, known] : coders_) {
    if (const auto coder = known.lock(); coder && frame_) coder->KeepPacks(*frame_);
  }
  services_.packs.Tidy();
}

void Broadcast::WatchForStalls() {
  const auto wait = std::min<WallClock::duration>(services_.patience, PackStore::kShelfLife) / 8;
  strand_.SetTimer(WallClock::now() + wait, [this, self = shared_from_this()] {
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
    KeepPacks();
    if (!subscribers_.empty()) WatchForStalls();
  });
}

}  // namespace posed
