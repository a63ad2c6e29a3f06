#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "server/host/storage.h"

namespace posed {

// Holds back what a world has to tell until all that it rests on is stored, so that a crash never
// takes back a frame or a reply. For a world that is not stored, everything passes straight
// through.
class Outbox {
 public:
  using Publish = std::function<void(std::shared_ptr<const Frame>)>;
  using Reply = std::function<void(const Status&)>;

  explicit Outbox(Publish publish) : publish_(std::move(publish)) {}

  // Whatever is added from now on waits for one more write.
  void NoteWrite() { ++asked_; }

  void Add(std::shared_ptr<const Frame> frame);
  void Add(Reply reply);

  // A failure fails the replies that wait, since their callers cannot wait for a full disk. Frames
  // stay, and go out once the writes succeed.
  void Advance(const Journal::Progress& progress);

  const std::optional<Error>& failure() const { return failure_; }
  size_t frames() const { return frames_.size(); }

 private:
  Publish publish_;
  uint64_t asked_ = 0;
  uint64_t written_ = 0;
  std::optional<Error> failure_;
  std::deque<std::pair<uint64_t, std::shared_ptr<const Frame>>> frames_;
  std::deque<std::pair<uint64_t, Reply>> replies_;
};

}  // namespace posed
