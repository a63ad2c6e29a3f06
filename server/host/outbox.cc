#include "server/host/outbox.h"

namespace posed {

void Outbox::Add(std::shared_ptr<const Frame> frame) {
  if (written_ == asked_ && frames_.empty() && tenure_.Check()) return publish_(std::move(frame));
  frames_.emplace_back(asked_, std::move(frame));
  Release();
}

void Outbox::Add(Reply reply) {
  if (written_ == asked_ && frames_.empty()) return reply(tenure_.Check());
  replies_.emplace_back(asked_, std::move(reply));
  Release();
}

void Outbox::Advance(const Journal::Progress& progress) {
  written_ = progress.writes;
  failure_ = progress.failure;
  Release();
}

// The tenure is checked after the write, so that any later owner is sure to read what it tells of.
void Outbox::Release() {
  const Status held = tenure_.Check();
  for (; held && !frames_.empty() && frames_.front().first <= written_; frames_.pop_front()) {
    publish_(std::move(frames_.front().second));
  }
  while (!replies_.empty() && (!held || failure_ || replies_.front().first <= written_)) {
    const auto [write, reply] = std::move(replies_.front());
    replies_.pop_front();
    reply(held && write > written_ ? Failure(*failure_) : held);
  }
}

}  // namespace posed
