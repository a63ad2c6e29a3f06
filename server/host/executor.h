// The little of Asio that the daemon uses. Its headers stay in one file, and the HTTP server's.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace boost::asio {
class thread_pool;  // NOLINT(readability-identifier-naming)
}  // namespace boost::asio

namespace posed {

using Task = std::function<void()>;
using WallClock = std::chrono::steady_clock;

// The processor time that the caller's thread has used.
std::chrono::nanoseconds ThreadTime();

struct PoolSettings {
  // A strand with a task that takes this much processor time leaves the pool's queue for a spare
  // thread, where the kernel shares time fairly. It returns after a while with no such task.
  static constexpr std::chrono::milliseconds kLongTask{2};

  unsigned spare_threads = 0;  // At most. Each is started when it is first needed.
  int niceness = 0;            // Added to the process's.
};

class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads, PoolSettings settings = {});
  ~ThreadPool();

  void Post(Task task);

  // Rises as its own threads take up tasks.
  uint64_t progress() const;

  // Waits until no task or timer is left, and ends the threads.
  void Join();

  // For sockets, whose handlers then run on these threads.
  boost::asio::thread_pool& context();

 private:
  friend class Strand;
  struct State;
  std::unique_ptr<State> state_;
};

// Runs tasks on a pool one at a time, in the order posted.
class Strand {
 public:
  explicit Strand(ThreadPool& pool);
  ~Strand();

  void Post(Task task);

  // The same, but if the strand is idle the task runs on the caller's thread, before this returns.
  void Dispatch(Task task);

  // There is one timer, which only the strand's own tasks may set or cancel.
  void SetTimer(WallClock::time_point when, Task task);
  void CancelTimer();

 private:
  struct State;
  std::shared_ptr<State> state_;  // A task may destroy the strand that runs it.
};

// Catches SIGHUP from its construction on, and keeps it until Wait.
class Signals {
 public:
  Signals();
  ~Signals();

  // The same for SIGINT and SIGTERM, which until now end the process at once.
  void CatchStops();

  // Returns the number of one of those two. Another then ends the process at once.
  int Wait(const Task& on_hangup);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace posed
