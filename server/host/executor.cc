#include "server/host/executor.h"

#include <csignal>
#include <deque>
#include <mutex>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace posed {

namespace asio = boost::asio;

struct ThreadPool::State {
  explicit State(unsigned threads) : pool(threads) {}

  asio::thread_pool pool;
};

ThreadPool::ThreadPool(unsigned threads) : state_(std::make_unique<State>(threads)) {}
ThreadPool::~ThreadPool() { Join(); }

void ThreadPool::Post(Task task) { asio::post(state_->pool, std::move(task)); }
void ThreadPool::Join() { state_->pool.join(); }
asio::thread_pool& ThreadPool::context() { return state_->pool; }

// Asio's own strand runs a task in place only on the threads of its pool.
struct Strand::State : std::enable_shared_from_this<State> {
  explicit State(asio::thread_pool& threads) : pool(threads), timer(threads) {}

  // Whether the caller is to run it. If not, it is queued.
  bool Take(Task& task) {
    const std::scoped_lock lock(mutex);
    if (!std::exchange(busy, true)) return true;
    queue.push_back(std::move(task));
    return false;
  }

  void RunOnPool(Task task) {
    asio::post(pool, [self = shared_from_this(), task = std::move(task)]() mutable {
      self->Run(std::move(task));
    });
  }

  void Run(Task task) {
    std::exchange(task, nullptr)();
    std::unique_lock lock(mutex);
    busy = !queue.empty();
    if (!busy) return;
    Task next = std::move(queue.front());
    queue.pop_front();
    lock.unlock();
    RunOnPool(std::move(next));
  }

  asio::thread_pool& pool;
  asio::steady_timer timer;
  std::mutex mutex;
  std::deque<Task> queue;
  bool busy = false;
};

Strand::Strand(ThreadPool& pool) : state_(std::make_shared<State>(pool.context())) {}
Strand::~Strand() = default;

void Strand::Post(Task task) {
  if (state_->Take(task)) state_->RunOnPool(std::move(task));
}

void Strand::Dispatch(Task task) {
  const std::shared_ptr<State> state = state_;
  if (state->Take(task)) state->Run(std::move(task));
}

void Strand::SetTimer(WallClock::time_point when, Task task) {
  state_->timer.expires_at(when);
  state_->timer.async_wait([weak = std::weak_ptr(state_), task = std::move(task)](
                               const boost::system::error_code& cancelled) mutable {
    const std::shared_ptr<State> state = cancelled ? nullptr : weak.lock();
    if (state && state->Take(task)) state->Run(std::move(task));
  });
}

void Strand::CancelTimer() { state_->timer.cancel(); }

struct StopSignal::State {
  asio::io_context context;
  asio::signal_set signals{context, SIGINT, SIGTERM, SIGHUP};
};

StopSignal::StopSignal() : state_(std::make_unique<State>()) {}
StopSignal::~StopSignal() = default;

int StopSignal::Wait(const Task& on_hangup) {
  for (int caught = 0;; on_hangup()) {
    state_->signals.async_wait(
        [&](const boost::system::error_code&, int number) { caught = number; });
    state_->context.restart();
    state_->context.run();
    if (caught == SIGHUP) continue;
    state_->signals.remove(SIGINT);
    state_->signals.remove(SIGTERM);
    return caught;
  }
}

}  // namespace posed
