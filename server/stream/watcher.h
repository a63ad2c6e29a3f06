#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "server/host/world_host.h"

namespace posed {

struct WatchSettings {
  std::vector<ActorId> actors{};  // Empty for all.
  uint32_t rate = 0;              // Frames a second of world time, or 0 for every tick.
  uint64_t max_frames = 0;        // Or 0 for no end.
  // Not the reader's to choose: the only actors that it may know of, sorted.
  std::optional<std::vector<ActorId>> visible{};
};

// What lies between a stream's last frame and this one.
struct Interval {
  Tick first_tick{};  // 0 for a stream's first frame.
  uint64_t first_sequence = 0;
  uint64_t events_lost = 0;

  // Whether the reader cannot know from events which windows are open.
  bool needs_windows() const { return first_tick == Tick{} || events_lost > 0; }
};

// What is left to send of a frame.
struct FramePart {
  const Frame& frame;
  Interval interval;
  std::span<const WorldEvent> events;
  std::span<const uint32_t> actors;  // Indices into the frame.
  uint32_t number = 0;
};

struct PartSize {
  size_t events = 0;
  size_t actors = 0;
};

// Where a watcher's messages go. Calls come one at a time, on workers.
class WatchTransport {
 public:
  virtual ~WatchTransport() = default;

  // Makes a message of as many events and then actors as fit, and at least one of either.
  virtual PartSize Encode(const FramePart& part) = 0;

  // Sends that message, and has Watcher::OnWritten called later.
  virtual void Write() = 0;

  // The last call.
  virtual void End(const Status& status) = 0;
};

// Paces one stream of frames. It holds the frame that it is sending and the newest one, and has one
// message in flight. So a reader that stalls costs two frames and a message, and skips the rest.
// Events wait for it in the world's log.
class Watcher : public FrameListener, public std::enable_shared_from_this<Watcher> {
 public:
  Watcher(WatchSettings settings, std::shared_ptr<const EventLog> log, WatchTransport& transport,
          ThreadPool& workers);

  void OnFrame(const std::shared_ptr<const Frame>& frame) override;

  // What is waiting is sent first.
  void OnClose(const Error& reason) override;

  void OnWritten(bool delivered);

  // The reader has gone.
  void Cancel();

 private:
  enum class Activity { kIdle, kSending, kEnded };

  void Wake();
  void SendNext();
  bool StartNextFrame();
  void SelectActors();
  void SelectEvents();

  WatchSettings settings_;
  const bool everyone_ = settings_.actors.empty() && !settings_.visible;
  std::shared_ptr<const EventLog> log_;
  WatchTransport& transport_;
  ThreadPool& workers_;

  std::mutex mutex_;
  Activity activity_ = Activity::kIdle;
  std::shared_ptr<const Frame> newest_;
  int64_t newest_slot_ = -1;                  // Which of the rate's intervals it lies in.
  uint64_t newest_end_ = 0;                   // Its end_sequence.
  std::shared_ptr<const Frame> passed_over_;  // For the rate, but with events that are owed.
  std::optional<Status> ending_;
  bool cancelled_ = false;
  bool started_ = false;

  // These belong to whoever is sending.
  std::shared_ptr<const Frame> frame_;
  std::vector<uint32_t> selected_;
  std::vector<WorldEvent> events_;
  Interval interval_;
  PartSize sent_;
  uint32_t part_ = 0;
  uint64_t frames_started_ = 0;
};

}  // namespace posed
