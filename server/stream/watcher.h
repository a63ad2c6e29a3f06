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
};

// What is left to send of a frame.
struct FramePart {
  const Frame& frame;
  std::span<const uint32_t> actors;  // Indices into the frame.
  uint32_t number = 0;
};

// Where a watcher's messages go. Calls come one at a time, on workers.
class WatchTransport {
 public:
  virtual ~WatchTransport() = default;

  // Makes a message of as many of the actors as fit, and at least one. Returns how many.
  virtual size_t Encode(const FramePart& part) = 0;

  // Sends that message, and has Watcher::OnWritten called later.
  virtual void Write() = 0;

  // The last call.
  virtual void End(const Status& status) = 0;
};

// Paces one stream of frames. It holds the frame that it is sending and the newest one, and has one
// message in flight. So a reader that stalls costs two frames and a message, and skips the rest.
class Watcher : public FrameListener, public std::enable_shared_from_this<Watcher> {
 public:
  Watcher(WatchSettings settings, WatchTransport& transport, ThreadPool& workers);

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

  WatchSettings settings_;
  WatchTransport& transport_;
  ThreadPool& workers_;

  std::mutex mutex_;
  Activity activity_ = Activity::kIdle;
  std::shared_ptr<const Frame> newest_;
  int64_t newest_slot_ = -1;  // Which of the rate's intervals it lies in.
  std::optional<Status> ending_;
  bool cancelled_ = false;

  // These belong to whoever is sending.
  std::shared_ptr<const Frame> frame_;
  std::vector<uint32_t> selected_;
  size_t sent_ = 0;
  uint32_t part_ = 0;
  uint64_t frames_started_ = 0;
};

}  // namespace posed
