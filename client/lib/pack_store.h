#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "engine/wire/pack_cache.h"
#include "posed/client/result.h"

namespace posed::client {

// A client's packs, and the threads that get them from its folder or its daemon. Those start only
// once a pack is wanted. Any thread may call anything.
class PackStore {
 public:
  // Returns soon after a stop is requested.
  using Fetch = std::function<Result<std::string>(uint64_t hash, const std::stop_token& stop)>;

  PackStore(std::filesystem::path folder, Fetch fetch);

  const wire::PackCache& cache() const { return cache_; }

  // Sends for a pack unless it is here, or on its way, or has only just failed. It never waits, and
  // returns why the last attempt failed, if it did.
  std::optional<Error> Want(uint64_t hash);

 private:
  struct Order {
    bool settled = true;  // No thread has it or is to get it.
    std::optional<Error> failure;
    std::chrono::steady_clock::time_point next_try{};
  };

  void Work(const std::stop_token& stop);
  std::optional<Error> Get(uint64_t hash, const std::stop_token& stop);

  wire::PackCache cache_;
  const Fetch fetch_;

  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::map<uint64_t, Order> orders_;
  std::deque<uint64_t> queue_;
  size_t unsettled_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that they stop first.
};

}  // namespace posed::client
