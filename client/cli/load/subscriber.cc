#include "client/cli/load/subscriber.h"

#include <algorithm>
#include <utility>

#include "client/cli/load/meter.h"
#include "client/cli/remote.h"

namespace posed::cli {

Subscriber::Subscriber(const LoadPlan& plan, const Stage& stage, EventLedger& ledger,
                       std::unique_ptr<Tap> tap)
    : plan_(plan),
      stage_(stage),
      tap_(std::move(tap)),
      view_(plan.actors),
      tally_(plan.radius > 0 ? EventTally(ledger, view_) : EventTally()),
      thread_([this](const std::stop_token& stop) { Read(stop); }) {}

void Subscriber::Enter(Phase phase) {
  cpu_seconds_ = std::max(CpuOf(thread_) - cpu_seconds_, 0.0);
  const std::lock_guard lock(mutex_);
  phase_ = phase;
}

void Subscriber::Stall(Clock::time_point until) {
  const std::lock_guard lock(mutex_);
  pause_ = {until};
}

void Subscriber::Reconnect() {
  {
    const std::lock_guard lock(mutex_);
    if (dropped_ || Pausing()) return;
    dropped_ = Clock::now();
  }
  tap_->Reconnect();
}

bool Subscriber::Reached(uint64_t tick) const {
  const std::lock_guard lock(mutex_);
  if (ended_) return true;
  if (lacks_packs_ || dropped_ || Pausing()) return false;
  return !arrivals_.empty() && arrivals_.back().tick >= tick;
}

bool Subscriber::stalled() const {
  const std::lock_guard lock(mutex_);
  return pause_.has_value();
}

std::optional<Recovery> Subscriber::recovery() const {
  const std::lock_guard lock(mutex_);
  return pause_ && pause_->recovered ? std::optional(pause_->recovery) : std::nullopt;
}

Traffic Subscriber::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

std::vector<Stamp> Subscriber::arrivals() const {
  const std::lock_guard lock(mutex_);
  return arrivals_;
}

void Subscriber::Read(const std::stop_token& stop) {
  for (Delivery delivery; !stop.stop_requested();) {
    const client::Result<void> next = tap_->Next(delivery);
    std::unique_lock lock(mutex_);
    if (!next) {
      ended_ = true;
      const bool torn = next.error().code == client::ErrorCode::kDataLoss;
      return (torn ? traffic_.decode_errors : traffic_.broken_streams).Add(next.error().message);
    }
    Count(delivery);
    if (!pause_ || pause_->current_tick) continue;

    alarm_.wait_until(lock, stop, pause_->until, [] { return false; });
    lock.unlock();
    const Result<v1::World> world = GetWorld(stage_.client(), stage_.name());
    lock.lock();
    pause_->current_tick = world ? world->tick() : UINT64_MAX;
  }
}

void Subscriber::Count(const Delivery& delivery) {
  arrivals_.push_back(delivery.stamp);
  if (!delivery.sound) traffic_.decode_errors.Add(delivery.sound.error().message);
  traffic_.poses_unevaluated += delivery.unevaluated;
  if (delivery.poses > 0) lacks_packs_ = delivery.unevaluated > 0;

  const uint64_t gone_before = traffic_.events_in_gaps;
  tally_.Add(delivery.range, traffic_);
  if (Pausing()) traffic_.events_excused += traffic_.events_in_gaps - gone_before;
  if (delivery.reopened) CountReopening(delivery);

  Staleness unmeasured;
  view_.Update(delivery.stamp.tick, delivery.sightings,
               phase_ == Phase::kMeasured && !pause_ ? traffic_.staleness : unmeasured);
  const uint64_t in_view = plan_.encoding == "float" ? delivery.poses : view_.size();
  if (plan_.radius == 0 && plan_.kbits == 0 && delivery.sound && in_view != plan_.actors) {
    traffic_.decode_errors.Add(fmt::format("tick {} has {} actors, and not {}", delivery.stamp.tick,
                                           in_view, plan_.actors));
  }

  if (Pausing() && pause_->current_tick) {
    pause_->recovery = {pause_->recovery.frames + 1, Seconds(delivery.stamp.time - pause_->until)};
    pause_->recovered = delivery.stamp.tick >= *pause_->current_tick;
  }
  if (phase_ == Phase::kOver) return;
  (phase_ == Phase::kWarmUp ? traffic_.warm_up : traffic_.measured)
      .Add({1, delivery.poses, delivery.bytes, delivery.range.events.size(), in_view});
}

void Subscriber::CountReopening(const Delivery& delivery) {
  view_.Clear();
  ++traffic_.reconnects;
  if (const auto dropped = std::exchange(dropped_, std::nullopt)) {
    traffic_.longest_reconnect =
        std::max(traffic_.longest_reconnect, Seconds(delivery.stamp.time - *dropped));
  } else if (!Pausing()) {  // The daemon may well close a stream that stalls for long.
    traffic_.broken_streams.Add("a stream was lost, and had to be opened again");
  }
}

}  // namespace posed::cli
