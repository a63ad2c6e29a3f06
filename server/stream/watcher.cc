#include "server/stream/watcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/core/rate.h"

namespace posed {

Watcher::Watcher(WatchSettings settings, std::shared_ptr<const EventLog> log,
                 WatchTransport& transport, ThreadPool& workers)
    : settings_(std::move(settings)),
      log_(std::move(log)),
      transport_(transport),
      workers_(workers) {
  std::vector<ActorId>& actors = settings_.actors;
  std::ranges::sort(actors);
  actors.erase(std::unique(actors.begin(), actors.end()), actors.end());
  if (const auto& visible = settings_.visible) {
    if (actors.empty()) actors = *visible;
    std::erase_if(actors, [&](ActorId id) { return !std::ranges::binary_search(*visible, id); });
  }
  if (settings_.rate >= World::kMaxTickRate) settings_.rate = 0;
}

void Watcher::OnFrame(const std::shared_ptr<const Frame>& frame) {
  const std::scoped_lock lock(mutex_);
  if (ending_) return;
  // Events count from the moment of joining, even if this frame is skipped.
  if (!std::exchange(started_, true)) interval_.first_sequence = frame->end_sequence();
  if (settings_.rate != 0) {
    const int64_t slot = SlotOf(frame->time(), settings_.rate);
    if (std::exchange(newest_slot_, slot) == slot) {
      if (frame->end_sequence() > newest_end_) passed_over_ = frame;
      return;
    }
  }
  passed_over_.reset();
  newest_end_ = frame->end_sequence();
  newest_ = frame;
  Wake();
}

void Watcher::OnClose(const Error& reason) {
  const std::scoped_lock lock(mutex_);
  if (ending_) return;
  if (passed_over_) newest_ = std::move(passed_over_);
  ending_ = Failure(reason);
  Wake();
}

void Watcher::Cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  ending_ = Fail(ErrorCode::kAborted, "the reader has gone");
  Wake();
}

void Watcher::OnWritten(bool delivered) {
  if (!delivered) Cancel();
  workers_.Post([self = shared_from_this()] { self->SendNext(); });
}

void Watcher::Wake() {
  if (activity_ != Activity::kIdle) return;
  activity_ = Activity::kSending;
  workers_.Post([self = shared_from_this()] { self->SendNext(); });
}

void Watcher::SendNext() {
  std::unique_lock lock(mutex_);
  if (cancelled_ || (!frame_ && !StartNextFrame())) {
    activity_ = ending_ ? Activity::kEnded : Activity::kIdle;
    if (!ending_) return;
    const Status status = *ending_;
    lock.unlock();
    return transport_.End(status);
  }
  lock.unlock();

  if (part_ == 0) {
    SelectActors();
    SelectEvents();
  }
  const PartSize size =
      transport_.Encode({*frame_, interval_, std::span(events_).subspan(sent_.events),
                         std::span(selected_).subspan(sent_.actors), part_++});
  sent_ = {sent_.events + size.events, sent_.actors + size.actors};
  if (sent_.events == events_.size() && sent_.actors == selected_.size()) {
    interval_ = {Next(frame_->tick()), frame_->end_sequence()};
    frame_.reset();
  }
  transport_.Write();
}

bool Watcher::StartNextFrame() {
  frame_ = std::exchange(newest_, nullptr);
  if (!frame_) return false;
  sent_ = {};
  part_ = 0;
  if (++frames_started_ == settings_.max_frames) ending_ = Status();
  return true;
}

void Watcher::SelectActors() {
  selected_.resize(everyone_ ? frame_->size() : 0);
  std::iota(selected_.begin(), selected_.end(), 0);
  for (const ActorId id : settings_.actors) {
    if (const auto index = frame_->Find(id)) selected_.push_back(static_cast<uint32_t>(*index));
  }
}

void Watcher::SelectEvents() {
  events_.clear();
  interval_.events_lost = log_->ReadThrough(interval_.first_sequence, *frame_, events_);
  if (everyone_) return;
  std::erase_if(events_, [&](const WorldEvent& event) {
    return !std::ranges::binary_search(settings_.actors, event.actor);
  });
}

}  // namespace posed
