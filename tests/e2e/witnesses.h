// Clients that keep at it while daemons fail, and hold what they are told against each other.

#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "tests/client/subscription_fixture.h"

namespace posed::test {

template <typename... Args>
void Require(bool holds, fmt::format_string<Args...> complaint, Args&&... args) {
  if (!holds) throw std::runtime_error(fmt::format(complaint, std::forward<Args>(args)...));
}

// Everything that anyone has been told of one world's events.
class Ledger {
 public:
  void Add(const v1::Event& event) {
    const std::string text = event.SerializeAsString();
    const std::scoped_lock lock(mutex_);
    if (events_.try_emplace(event.sequence(), text).first->second == text) return;
    throw std::runtime_error("another event had this number before: " + event.ShortDebugString());
  }

  size_t size() const {
    const std::scoped_lock lock(mutex_);
    return events_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::string> events_;
};

// Does one round of work after another on a thread, until it is stopped or a round throws.
class Worker {
 public:
  Worker(std::string name, std::chrono::milliseconds pause,
         std::function<void(uint64_t round)> work)
      : name_(std::move(name)),
        thread_([this, pause, work = std::move(work)](const std::stop_token& stop) {
          try {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(pause)) {
              work(rounds_ + 1);
              ++rounds_;
            }
          } catch (const std::exception& error) {
            ADD_FAILURE() << name_ << ", round " << rounds_ + 1 << ": " << error.what();
          }
        }) {}

  uint64_t rounds() const { return rounds_; }

  // Returns its last round.
  uint64_t Stop() {
    thread_ = {};
    return rounds_;
  }

 private:
  const std::string name_;
  std::atomic<uint64_t> rounds_ = 0;
  std::jthread thread_;
};

// A subscription that is opened once, and must bring every event once whatever happens.
class Onlooker {
 public:
  Onlooker(const client::Client& client, const std::string& world, Ledger& ledger)
      : ledger_(ledger),
        subscription_(client.Subscribe(Text("world: '$' interest { all: true }", world),
                                       {.first_backoff = std::chrono::milliseconds(10),
                                        .max_backoff = std::chrono::milliseconds(40)})) {
    next_ = NextFrame(subscription_).end_sequence;
    cursor_ = *subscription_.cursor();
  }

  // Takes a frame, if one comes soon.
  void Read() {
    const client::SubscriptionFrame* frame =
        Must(subscription_.Next(std::chrono::milliseconds(20)));
    if (frame == nullptr) return;
    Require(!frame->new_world, "the world came back as another");
    Require(frame->tick >= tick_, "tick {} came after {}", frame->tick, tick_.load());
    Require(frame->events_lost == 0, "{} events were lost", frame->events_lost);
    for (const v1::Event& event : frame->events) {
      Require(event.sequence() == next_, "event {} came for {}", event.sequence(), next_.load());
      ledger_.Add(event);
      ++next_;
    }
    tick_ = frame->tick;
    reopenings_ += frame->reopened ? 1 : 0;
  }

  // Has the daemon tell again of the events that this has had lately. Returns how many it still
  // had.
  size_t AskAgain(const std::string& address, const std::string& world) {
    constexpr uint64_t kEvents = 500;
    const uint64_t next = next_;
    client::Subscription again = client::Client(address).Subscribe(
        Text("world: '$' interest { all: true } resume { world_id: $ sequence: $ }", world,
             cursor_.world_id(), next > kEvents ? next - kEvents : 1));
    const client::SubscriptionFrame& frame = NextFrame(again);
    Require(!frame.new_world && frame.end_sequence >= next, "events were taken back");
    for (const v1::Event& event : frame.events) ledger_.Add(event);
    return std::ranges::count_if(frame.events, [&](const auto& e) { return e.sequence() < next; });
  }

  uint64_t tick() const { return tick_; }
  v1::Subscribed subscribed() const { return subscription_.status().subscribed; }
  uint64_t reopenings() const { return reopenings_; }

 private:
  Ledger& ledger_;
  client::Subscription subscription_;
  v1::EventCursor cursor_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> tick_ = 0;
  std::atomic<uint64_t> reopenings_ = 0;
};

}  // namespace posed::test
