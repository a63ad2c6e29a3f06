#pragma once

#include <thread>

#include "tests/e2e/fixture.h"

namespace posed::test {

// Only a test that is going to fail waits this long.
inline constexpr std::chrono::seconds kPatience{120};

inline const client::SubscriptionFrame& NextFrame(client::Subscription& subscription) {
  const client::SubscriptionFrame* frame = Must(subscription.Next(kPatience));
  if (frame == nullptr) throw std::runtime_error("no frame came");
  return *frame;
}

// Takes frames up to that of `tick`, and shows each to `each`.
inline const client::SubscriptionFrame& CatchUp(
    client::Subscription& subscription, uint64_t tick,
    const std::function<void(const client::SubscriptionFrame&)>& each = {}) {
  while (true) {
    const client::SubscriptionFrame& frame = NextFrame(subscription);
    if (each) each(frame);
    if (frame.tick >= tick) return frame;
  }
}

inline void Await(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never happened");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

// To everyone in "w", once it has had its first frame.
inline client::Subscription SubscribeToAll(const client::Client& client,
                                           const std::string& more = "",
                                           const client::SubscribeOptions& options = {}) {
  client::Subscription subscription =
      client.Subscribe(Text("world: 'w' interest { all: true } $", more), options);
  NextFrame(subscription);
  return subscription;
}

}  // namespace posed::test
