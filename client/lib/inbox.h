#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "posed/client/result.h"
#include "posed/v1/daemon_service.pb.h"
#include "posed/v1/subscription.pb.h"

namespace posed::client {

using Instant = std::chrono::steady_clock::time_point;

// A whole frame that has not been decoded.
struct RawFrame {
  std::vector<v1::StreamFrame> parts;
  Instant arrival{};
  uint64_t bytes = 0;
};

// What a stream has brought, to be handled in this order.
struct News {
  struct Pong {
    uint64_t ping = 0;
    double time = 0;
    Instant arrival{};
  };

  std::optional<v1::Route> route;
  std::optional<v1::Subscribed> subscribed;
  std::optional<Pong> pong;
  std::optional<RawFrame> frame;
  std::optional<Error> end;  // Only once every whole frame has been taken.
  Instant last_heard{};
};

// Holds one stream's messages until they are taken, and joins the parts of its frames.
class Inbox {
 public:
  static constexpr uint64_t kMaxBytes = uint64_t{1} << 30;

  // Empties `message`. It returns whether there is news, and fails if the protocol is broken.
  Result<bool> Add(v1::SubscribeResponse& message, Instant arrival);

  void Add(std::optional<v1::Route> route) { news_.route = std::move(route); }

  // The first reason stands.
  void End(Error reason);

  // With at most one frame.
  News Take();

 private:
  Result<bool> AddPart(v1::StreamFrame& part, Instant arrival);

  bool opened_ = false;
  News news_;
  std::optional<Error> end_;
  RawFrame partial_;
  std::deque<RawFrame> frames_;
  uint64_t bytes_held_ = 0;
};

}  // namespace posed::client
