#include "client/lib/frame_joiner.h"

#include <utility>

#include "client/lib/failure.h"

namespace posed::client {

Result<std::optional<WatchFrame>> FrameJoiner::Add(v1::WatchResponse part) {
  const uint64_t due_tick = midway() ? frame_.tick() : part.tick();
  if (part.part() != next_part_ || part.tick() != due_tick) {
    return Fail(ErrorCode::kDataLoss, "part {} of tick {} came in place of part {} of tick {}",
                part.part(), part.tick(), next_part_, due_tick);
  }
  if (last_tick_ && part.tick() <= *last_tick_) {
    return Fail(ErrorCode::kDataLoss, "tick {} came after tick {}", part.tick(), *last_tick_);
  }

  const bool more = part.more();
  if (midway()) {
    for (v1::ActorFrame& actor : *part.mutable_actors()) *frame_.add_actors() = std::move(actor);
    for (v1::Event& event : *part.mutable_events()) *frame_.add_events() = std::move(event);
  } else {
    frame_ = std::move(part);
  }
  next_part_ = more ? next_part_ + 1 : 0;
  if (more) return std::optional<WatchFrame>();

  if (Result<void> sound = CheckWhole(); !sound) return Failure(std::move(sound).error());
  last_tick_ = frame_.tick();
  end_sequence_ = frame_.end_sequence();
  frame_.set_more(false);
  return std::optional(std::exchange(frame_, {}));
}

Result<void> FrameJoiner::CheckWhole() const {
  uint64_t last_id = 0;
  for (const v1::ActorFrame& entry : frame_.actors()) {
    const uint64_t id = entry.actor().id();
    if (id <= last_id) {
      return Fail(ErrorCode::kDataLoss, "tick {} has actor {} out of order", frame_.tick(), id);
    }
    last_id = id;
  }
  if (last_tick_ && frame_.first_sequence() != end_sequence_) {
    return Fail(ErrorCode::kDataLoss, "the events of tick {} start at number {}, and not at {}",
                frame_.tick(), frame_.first_sequence(), end_sequence_);
  }
  if (frame_.end_sequence() < frame_.first_sequence()) {
    return Fail(ErrorCode::kDataLoss, "the events of tick {} run backwards, from number {} to {}",
                frame_.tick(), frame_.first_sequence(), frame_.end_sequence());
  }
  return {};
}

}  // namespace posed::client
