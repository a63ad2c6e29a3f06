#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "client/cli/load/statistics.h"
#include "client/cli/load/tap.h"

namespace posed::cli {

// What a subscriber took, once it read again after a stall, to get the tick that was then current.
struct Recovery {
  uint64_t frames = 0;
  double seconds = 0;
};

// One client of a load test, with a connection and a thread of its own, that checks every frame.
class Subscriber {
 public:
  enum class Phase { kWarmUp, kMeasured, kOver };

  // Starts at once.
  Subscriber(const LoadPlan& plan, const Stage& stage, EventLedger& ledger,
             std::unique_ptr<Tap> tap);
  ~Subscriber() { tap_->Cancel(); }

  // Says which volume frames add to. Faults always count.
  void Enter(Phase phase);

  // Reads nothing from its next frame until then.
  void Stall(Clock::time_point until);

  // Drops its stream and resumes, unless it is still doing so or is stalled.
  void Reconnect();

  // Whether it has had a frame at or after `tick`, made its poses and is over any stall or
  // reconnect, or else never will.
  bool Reached(uint64_t tick) const;

  bool stalled() const;  // At any time.
  std::optional<Recovery> recovery() const;
  Traffic traffic() const;
  std::vector<Stamp> arrivals() const;
  double cpu_seconds() const { return cpu_seconds_; }  // Of its thread, in the measured phase.

 private:
  struct Pause {
    Clock::time_point until;
    std::optional<uint64_t> current_tick{};  // Set as it ends.
    Recovery recovery{};
    bool recovered = false;
  };

  void Read(const std::stop_token& stop);

  // These want the lock.
  void Count(const Delivery& delivery);
  void CountReopening(const Delivery& delivery);
  bool Pausing() const { return pause_ && !pause_->recovered; }

  const LoadPlan& plan_;
  const Stage& stage_;
  std::unique_ptr<Tap> tap_;
  double cpu_seconds_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any alarm_;
  View view_;
  EventTally tally_;
  Phase phase_ = Phase::kWarmUp;
  bool ended_ = false;
  bool lacks_packs_ = false;
  std::optional<Pause> pause_;
  std::optional<Clock::time_point> dropped_;
  Traffic traffic_;
  std::vector<Stamp> arrivals_;

  std::jthread thread_;
};

}  // namespace posed::cli
