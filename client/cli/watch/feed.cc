#include "client/cli/watch/feed.h"

#include <utility>

#include "client/cli/remote.h"

namespace posed::cli {

Feed::Feed(client::Watcher watcher)
    : watcher_(std::move(watcher)), thread_([this] {
        Status end = Read();
        const std::lock_guard lock(mutex_);
        state_.end.emplace(std::move(end));
      }) {}

Feed::~Feed() { watcher_.Cancel(); }

Feed::State Feed::Take(News& news) {
  const std::lock_guard lock(mutex_);
  news = std::exchange(news_, {});
  State state = state_;
  state.time = Clock::now();
  return state;
}

Status Feed::Read() {
  while (std::optional<client::WatchFrame> next = POSED_TRY(Answer(watcher_.Next()))) {
    auto frame = std::make_shared<const client::WatchFrame>(*std::move(next));
    const std::lock_guard lock(mutex_);
    if (state_.frames++ == 0) state_.first_tick = frame->tick();
    state_.poses += frame->actors_size();
    state_.events += frame->events_size();
    state_.events_lost += frame->events_lost();
    news_.Add(*frame);
    state_.bytes = watcher_.bytes_received();
    state_.latest.swap(frame);  // The old one is freed outside the lock.
  }
  return {};
}

}  // namespace posed::cli
