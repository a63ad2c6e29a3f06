#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "posed/client/subscription.h"

namespace posed::client {

// Remembers the recent updates of one subscription's actors, and gives their poses at any time
// between. docs/client-library.md states the rule. One thread at a time may use it.
class Interpolator {
 public:
  // It can look back `history` seconds from the last frame, and at most 256 updates of an actor.
  explicit Interpolator(double history = 1);
  Interpolator(Interpolator&& other) noexcept;
  Interpolator& operator=(Interpolator&& other) noexcept;
  ~Interpolator();

  // Takes every frame, before the next is asked for. It makes no poses.
  void Add(const SubscriptionFrame& frame);

  // The ids of those that Sample finds at `time`, in order.
  std::vector<uint64_t> ActorsAt(double time) const;

  // `time` is in seconds of world time. Before an actor's first update and after its last, that
  // update is held. It fails with kNotFound for an actor that is unknown or had left by then, and
  // otherwise as Actor::ReadPose does.
  Result<void> Sample(uint64_t actor, double time, ActorPose& pose, Detail detail = Detail::kLocal);

 private:
  struct Tracks;

  std::unique_ptr<Tracks> tracks_;
};

}  // namespace posed::client
