#include "server/host/outbox.h"

namespace posed {

void Outbox::Add(std::shared_ptr<const Frame> frame) {
  if (written_ == asked_) return publish_(std::move(frame));
  frames_.emplace_back(asked_, std::move(frame));
}

void Outbox::Add(Reply reply) {
  if (written_ == asked_) return reply({});
  replies_.emplace_back(asked_, std::move(reply));
}

void Outbox::Advance(const Journal::Progress& progress) {
  written_ = progress.writes;
  failure_ = progress.failure;
  for (; !frames_.empty() && frames_.front().first <= written_; frames_.pop_front()) {
    publish_(std::move(frames_.front().second));
  }
  while (!replies_.empty() && (failure_ || replies_.front().first <= written_)) {
    const auto [write, reply] = std::move(replies_.front());
    replies_.pop_front();
    reply(write <= written_ ? Status() : Failure(*failure_));
  }
}

}  // namespace posed
