#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

namespace posed {

// Paces a thread's loop.
class Beat {
 public:
  // Ends the wait under way, or else the next. Any thread may call this.
  void Hurry() {
    const std::scoped_lock lock(mutex_);
    hurried_ = true;
    changed_.notify_one();
  }

  // Returns whether the loop is to go on.
  bool Wait(const std::stop_token& stop, std::chrono::milliseconds longest) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, longest, [this] { return std::exchange(hurried_, false); });
    return !stop.stop_requested();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool hurried_ = false;
};

}  // namespace posed
