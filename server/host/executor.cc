#include "server/host/executor.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <unistd.h>

namespace posed {

namespace asio = boost::asio;

namespace {

constexpr std::chrono::seconds kTimeApart{2};

// Threads for long tasks, started as those need them.
class SpareThreads {
 public:
  SpareThreads(asio::thread_pool& pool, unsigned most) : pool_(pool), most_(most) {}

  bool exist() const { return most_ != 0; }
  bool crowded() const { return tasks_ > threads_started_; }

  void Post(Task task) {
    // One of the pool's threads starts it, so that it has their priority.
    if (++tasks_ > threads_started_ && threads_started_ < most_) {
      asio::post(pool_, [this] { Grow(); });
    }
    asio::post(context_,
               [this, task = std::move(task), work = asio::make_work_guard(pool_)]() mutable {
                 std::exchange(task, nullptr)();
                 --tasks_;
               });
  }

  // After the pool's.
  void Join() {
    waiting_.reset();
    threads_.clear();
  }

 private:
  void Grow() {
    std::unique_lock lock(mutex_);
    if (!crowded() || threads_.size() == most_) return;
    try {
      threads_.emplace_back([this] { context_.run(); });
      ++threads_started_;
    } catch (const std::system_error&) {
      lock.unlock();
      context_.poll_one();  // The system allows no more.
    }
  }

  asio::thread_pool& pool_;
  const unsigned most_;
  asio::io_context context_;
  asio::executor_work_guard<asio::io_context::executor_type> waiting_{context_.get_executor()};
  std::atomic<unsigned> tasks_ = 0;  // Queued or running.
  std::atomic<unsigned> threads_started_ = 0;
  std::mutex mutex_;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::chrono::nanoseconds ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

struct ThreadPool::State {
  State(unsigned threads, unsigned spare_threads) : pool(threads), spares(pool, spare_threads) {}

  asio::thread_pool pool;
  SpareThreads spares;
  std::atomic<uint64_t> progress = 0;
};

// On Linux each thread has its own niceness, and begins with that of the one that starts it.
ThreadPool::ThreadPool(unsigned threads, PoolSettings settings)
    : state_(std::async(std::launch::async, [&] {
               if (settings.niceness != 0) std::ignore = nice(settings.niceness);
               return std::make_unique<State>(threads, settings.spare_threads);
             }).get()) {}
ThreadPool::~ThreadPool() { Join(); }

void ThreadPool::Post(Task task) {
  asio::post(state_->pool, [&progress = state_->progress, task = std::move(task)] {
    ++progress;
    task();
  });
}

uint64_t ThreadPool::progress() const { return state_->progress; }

void ThreadPool::Join() {
  state_->pool.join();
  state_->spares.Join();
}

asio::thread_pool& ThreadPool::context() { return state_->pool; }

// Asio's own strand runs a task in place only on the threads of its pool.
struct Strand::State : std::enable_shared_from_this<State> {
  explicit State(ThreadPool::State& pool) : threads(pool), timer(pool.pool) {}

  // Whether the caller is to run it. If not, it is queued.
  bool Take(Task& task) {
    const std::scoped_lock lock(mutex);
    if (!std::exchange(busy, true)) return true;
    queue.push_back(std::move(task));
    return false;
  }

  // Null if there is none, and then the strand is idle.
  Task TakeNext() {
    const std::scoped_lock lock(mutex);
    busy = !queue.empty();
    if (!busy) return nullptr;
    Task next = std::move(queue.front());
    queue.pop_front();
    return next;
  }

  void Schedule(Task task) {
    if (!task) return;
    if (apart) {
      return threads.spares.Post([self = shared_from_this(), task = std::move(task)]() mutable {
        self->RunApart(std::move(task));
      });
    }
    asio::post(threads.pool, [self = shared_from_this(), task = std::move(task)]() mutable {
      self->RunOnPool(std::move(task));
    });
  }

  void RunOnPool(Task task) {
    if (apart) return Schedule(std::move(task));
    ++threads.progress;
    Schedule(Run(std::move(task)));
  }

  void RunApart(Task task) {
    do {
      task = Run(std::move(task));
    } while (task && apart && !threads.spares.crowded());
    Schedule(std::move(task));
  }

  // Returns the next. Time by the clock would make every task long on a busy machine.
  Task Run(Task task) {
    const bool timed = threads.spares.exist();
    const std::chrono::nanoseconds used = timed ? ThreadTime() : std::chrono::nanoseconds();
    const WallClock::time_point start = WallClock::now();
    std::exchange(task, nullptr)();
    const WallClock::time_point end = WallClock::now();
    const auto long_task = PoolSettings::kLongTask;
    if (timed && end - start >= long_task && ThreadTime() - used >= long_task) {
      apart_until = end + kTimeApart;
    }
    apart = end < apart_until;
    return TakeNext();
  }

  ThreadPool::State& threads;
  asio::steady_timer timer;
  std::mutex mutex;
  std::deque<Task> queue;
  bool busy = false;

  // These belong to whoever made it busy.
  bool apart = false;
  WallClock::time_point apart_until{};
};

Strand::Strand(ThreadPool& pool) : state_(std::make_shared<State>(*pool.state_)) {}
Strand::~Strand() = default;

void Strand::Post(Task task) {
  if (state_->Take(task)) state_->Schedule(std::move(task));
}

void Strand::Dispatch(Task task) {
  const std::shared_ptr<State> state = state_;
  if (state->Take(task)) state->Schedule(state->Run(std::move(task)));
}

void Strand::SetTimer(WallClock::time_point when, Task task) {
  state_->timer.expires_at(when);
  state_->timer.async_wait([weak = std::weak_ptr(state_), task = std::move(task)](
                               const boost::system::error_code& cancelled) mutable {
    const std::shared_ptr<State> state = cancelled ? nullptr : weak.lock();
    if (state && state->Take(task)) state->RunOnPool(std::move(task));
  });
}

void Strand::CancelTimer() { state_->timer.cancel(); }

struct Signals::State {
  asio::io_context context;
  asio::signal_set signals{context, SIGHUP};
};

Signals::Signals() : state_(std::make_unique<State>()) {}
Signals::~Signals() = default;

void Signals::CatchStops() {
  state_->signals.add(SIGINT);
  state_->signals.add(SIGTERM);
}

int Signals::Wait(const Task& on_hangup) {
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
