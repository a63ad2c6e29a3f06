#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "posed/client/result.h"
#include "posed/v1/stream_service.pb.h"

namespace posed::client {

class Connection;

// Every watched actor at one tick, and their events since the frame before, however many messages
// they came in.
using WatchFrame = v1::WatchResponse;

// A stream of frames, from Client::Watch. It may outlive its client, and ends when destroyed.
class Watcher {
 public:
  Watcher(Watcher&& other) noexcept;
  Watcher& operator=(Watcher&& other) noexcept;
  ~Watcher();

  // Waits for a frame. There is none after a clean end: the request's `max_frames`, or Cancel.
  // Parts, ticks, actors or ranges of events that are missing or out of order end the stream with
  // kDataLoss. Once the stream has ended, every call gives the same answer. One thread at a time
  // may call this.
  Result<std::optional<WatchFrame>> Next();

  // Ends the stream, and wakes Next. Any thread may call this.
  void Cancel();

  // The encoded size of all messages so far. Any thread may call this.
  uint64_t bytes_received() const;

 private:
  friend class Client;
  class Stream;

  Watcher(std::shared_ptr<const Connection> connection, const v1::WatchRequest& request);

  std::unique_ptr<Stream> stream_;
};

}  // namespace posed::client
