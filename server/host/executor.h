// The little of Asio that the daemon uses. Its headers stay in one file, and the HTTP server's.

#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace boost::asio {
class thread_pool;  // NOLINT(readability-identifier-naming)
}  // namespace boost::asio

namespace posed {

using Task = std::function<void()>;
using WallClock = std::chrono::steady_clock;

class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();

  void Post(Task task);

  // Waits until no task or timer is left, and ends the threads.
  void Join();

  // For sockets, whose handlers then run on these threads.
  boost::asio::thread_pool& context();

 private:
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

// Catches SIGINT, SIGTERM and SIGHUP from its construction on.
class StopSignal {
 public:
  StopSignal();
  ~StopSignal();

  // Returns the number of one of the first two. Another of those then ends the process at once.
  int Wait(const Task& on_hangup);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace posed
