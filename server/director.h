#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "server/host/world_host.h"

namespace posed {

// Stands in for a game: it gives a world a batch on every beat, until it is destroyed or the world
// is gone. It must go before the world's thread pools do.
class Director {
 public:
  static constexpr std::chrono::milliseconds kBeat{100};

  // `script` makes the batch of each beat, counting from 0, on the director's own thread.
  Director(std::weak_ptr<WorldHost> world, std::function<Batch(uint64_t beat)> script);
  Director(const Director&) = delete;
  Director& operator=(const Director&) = delete;
  ~Director();

 private:
  void Direct(uint64_t beat);

  const std::weak_ptr<WorldHost> world_;
  const std::function<Batch(uint64_t)> script_;
  ThreadPool thread_{1};
  Strand strand_{thread_};
  bool stopped_ = false;  // The strand's own.
};

}  // namespace posed
