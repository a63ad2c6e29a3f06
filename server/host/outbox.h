#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "server/host/storage.h"
#include "server/host/tenure.h"

namespace posed {

// Holds back what a world has to tell until all that it rests on is stored, so that a crash never
// takes back a frame or a reply. For a world that is not stored, everything passes straight
// through. Nothing passes while the tenure has lapsed: frames wait, and replies fail.
class Outbox {
 public:
  using Publish = std::function<void(std::shared_ptr<const Frame>)>;
  using Reply = std::function<void(const Status&)>;

  Outbox(Publish publish, Tenure tenure)
      : publish_(std::move(publish)), tenure_(std::move(tenure)) {}

  // Whatever is added from now on waits for one more write. Returns how many that makes.
  uint64_t NoteWrite() { return ++asked_; }

  void Add(std::shared_ptr<const Frame> frame);
  void Add(Reply reply);

  // A failure fails the replies that wait, since their callers cannot wait for a full disk. Frames
  // stay, and go out once the writes succeed.
  void Advance(const Journal::Progress& progress);

  // Lets go of all that need wait no longer.
  void Release();

  const std::optional<Error>& failure() const { return failure_; }
  size_t frames() const { return frames_.size(); }

 private:
  Publish publish_;
  Tenure tenure_;
  uint64_t asked_ = 0;
  uint64_t written_ = 0;
  std::optional<Error> failure_;
  std::deque<std::pair<uint64_t, std::shared_ptr<const Frame>>> frames_;
  std::deque<std::pair<uint64_t, Reply>> replies_;
};

}  // namespace posed
