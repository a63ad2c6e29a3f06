#include "server/host/executor.h"

#include <csignal>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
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

struct Strand::State {
  using Executor = asio::strand<asio::thread_pool::executor_type>;

  explicit State(asio::thread_pool& pool) : strand(pool.get_executor()), timer(strand) {}

  Executor strand;
  asio::basic_waitable_timer<WallClock, asio::wait_traits<WallClock>, Executor> timer;
};

Strand::Strand(ThreadPool& pool) : state_(std::make_unique<State>(pool.state_->pool)) {}
Strand::~Strand() = default;

void Strand::Post(Task task) { asio::post(state_->strand, std::move(task)); }

void Strand::SetTimer(WallClock::time_point when, Task task) {
  state_->timer.expires_at(when);
  state_->timer.async_wait([task = std::move(task)](const boost::system::error_code& cancelled) {
    if (!cancelled) task();
  });
}

void Strand::CancelTimer() { state_->timer.cancel(); }

struct StopSignal::State {
  asio::io_context context;
  asio::signal_set signals{context, SIGINT, SIGTERM};
};

StopSignal::StopSignal() : state_(std::make_unique<State>()) {}
StopSignal::~StopSignal() = default;

int StopSignal::Wait() {
  int caught = 0;
  state_->signals.async_wait(
      [&](const boost::system::error_code&, int number) { caught = number; });
  state_->context.run();
  state_->signals.clear();
  return caught;
}

}  // namespace posed
