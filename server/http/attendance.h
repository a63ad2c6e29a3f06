#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "server/access/loan.h"

namespace posed {

enum class Leave { kWhenIdle, kNow };

// Whatever has work on the pool, and so has to be stopped and waited for.
class Attendee {
 public:
  virtual ~Attendee() = default;
  virtual void Dismiss(Leave when) = 0;  // From any thread.
};

// The attendees that are alive. Any thread may use it.
class Attendance {
 public:
  // Its attendee's first field, so that the socket is gone by the time that the seat is free. It
  // passes with the socket from a Connection to a BridgeSocket.
  class Seat {
   public:
    explicit Seat(Attendance& attendance, Loan place = {})
        : attendance_(attendance), place_(std::move(place)) {}
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    ~Seat() {
      place_.reset();
      const std::scoped_lock lock(attendance_.mutex_);
      attendance_.attendees_.erase(this);
      attendance_.left_.notify_all();
    }

    Attendance& attendance() const { return attendance_; }

    void Take(const std::shared_ptr<Attendee>& attendee) {
      const std::scoped_lock lock(attendance_.mutex_);
      attendance_.attendees_[this] = attendee;
      if (attendance_.dismissed_) attendee->Dismiss(*attendance_.dismissed_);
    }

   private:
    Attendance& attendance_;
    Loan place_;
  };

  void Drain(std::chrono::milliseconds grace) {
    const auto empty = [this] { return attendees_.empty(); };
    DismissAll(Leave::kWhenIdle);
    if (std::unique_lock lock(mutex_); left_.wait_for(lock, grace, empty)) return;
    DismissAll(Leave::kNow);
    std::unique_lock lock(mutex_);
    left_.wait(lock, empty);
  }

 private:
  void DismissAll(Leave when) {
    std::vector<std::shared_ptr<Attendee>> alive;  // Outlives the lock, which a Seat's end takes.
    const std::scoped_lock lock(mutex_);
    dismissed_ = when;
    for (const auto& [seat, attendee] : attendees_) {
      if (alive.emplace_back(attendee.lock())) alive.back()->Dismiss(when);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::map<const Seat*, std::weak_ptr<Attendee>> attendees_;
  std::optional<Leave> dismissed_;
};

}  // namespace posed
