#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posed/client/actor.h"
#include "posed/client/result.h"
#include "posed/v1/subscription.pb.h"

namespace posed::client {

class Connection;

struct SubscribeOptions {
  // Open the stream again when it is lost. One that has never opened fails at once all the same.
  bool reconnect = true;
  // The wait before an attempt doubles from the first to the last. Jitter takes off up to half.
  std::chrono::milliseconds first_backoff{100};
  std::chrono::milliseconds max_backoff = std::chrono::seconds(5);
  // Once attempts have failed for this long, the subscription ends with the last one's error.
  std::chrono::milliseconds give_up_after = std::chrono::minutes(5);
  // A daemon that owes an answer and sends nothing for this long counts as lost.
  std::chrono::milliseconds max_silence = std::chrono::seconds(15);
  // Seconds by which RenderTime trails ServerTime. By default, half the round trip and two frames.
  std::optional<double> render_delay{};
};

struct ActorChange {
  enum class Kind {
    kEntered,  // Also for one in view whose tags, asset version or joints have changed.
    kUpdated,
    kDespawned,
    kOutOfInterest,
    kDisconnected,  // It was in view of the stream that was lost, and may enter again.
  };

  Kind kind = Kind::kEntered;
  uint64_t id = 0;
  uint64_t generation = 0;
  std::optional<Actor> actor{};  // Unless it has left.
};

// One whole frame. It lasts until its subscription is next asked for one.
struct SubscriptionFrame {
  uint64_t tick = 0;
  double time = 0;                                  // Seconds of world time.
  std::chrono::steady_clock::time_point arrival{};  // Of its last part, however late it is taken.
  uint64_t bytes = 0;                               // Of all messages since the frame before.

  // Those that were disconnected, and then the rest, each in order of id.
  std::span<const ActorChange> changes;

  // In order, and each exactly once, across reconnects too. They are those of the actors in view
  // among the world's events from `first_sequence` up to, but without, `end_sequence`.
  std::span<const v1::Event> events;
  uint64_t first_sequence = 0;
  uint64_t end_sequence = 0;
  // After those events: of each actor that enters, and of all if events were lost.
  std::span<const v1::ActorWindows> open_windows;
  // So many of that range, in view or not, were too old to be kept.
  uint64_t events_lost = 0;

  // It is the first of a stream that replaces a lost one. Its tick may be the last frame's.
  bool reopened = false;
  // The world of the last frame, or of `resume`, is gone, with an unknown number of events. Ticks,
  // time, generations and sequence numbers start over.
  bool new_world = false;
};

struct SubscriptionStatus {
  bool connected = false;
  v1::Subscribed subscribed;          // Of the last stream that opened.
  std::optional<Error> last_error{};  // Why a stream was last lost, or failed to open.
  uint32_t window = 0;
  std::optional<double> round_trip{};  // Seconds: the lowest of late.
};

// A stream of compact poses or recipes, from Client::Subscribe, on a connection of its own. It may
// outlive its client, and ends when destroyed.
//
// Frames are decoded and acknowledged, and a lost stream is reopened, only within Next and Poll. So
// a caller that stops calling holds at most a window of frames, and the daemon skips the rest.
class Subscription {
 public:
  Subscription(Subscription&& other) noexcept;
  Subscription& operator=(Subscription&& other) noexcept;
  ~Subscription();

  // One thread at a time may call these five.

  // The next frame: whenever it comes, or else null after `timeout`, or else null at once. An error
  // is final, and every later call gives it again. After Cancel it is kCancelled.
  Result<const SubscriptionFrame*> Next();
  Result<const SubscriptionFrame*> Next(std::chrono::nanoseconds timeout);
  Result<const SubscriptionFrame*> Poll();

  // Who is in view as of the last frame, in order of id.
  std::vector<Actor> Actors() const;
  std::optional<Actor> Find(uint64_t id) const;

  // Any thread may call the rest.

  // Replaces the whole interest. One that the daemon refuses ends the subscription.
  void SetInterest(v1::Interest interest);

  // Drops the connection, with any frames not yet taken. The reader opens another with no wait.
  void Reconnect();

  // Ends the subscription, and wakes Next.
  void Cancel();

  // Where the events of the frames taken so far end, for OpenSubscription::resume. Before the first
  // frame, it is the `resume` that was given, if any.
  std::optional<v1::EventCursor> cursor() const;

  // The world's time now, in seconds, and the time to give an Interpolator. Neither goes back,
  // except in a new world. A stepped world's is that of its last frame, with no default delay.
  double ServerTime() const;
  double RenderTime() const;

  SubscriptionStatus status() const;

 private:
  friend class Client;
  class Stream;

  Subscription(const std::shared_ptr<const Connection>& connection, v1::OpenSubscription open,
               const SubscribeOptions& options);

  std::unique_ptr<Stream> stream_;
};

}  // namespace posed::client
