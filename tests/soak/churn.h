// Clients that keep making and dropping everything that a daemon holds, in steady numbers.

#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "posed/client/client.h"

namespace posed::soak {

class Churn {
 public:
  struct Tally {
    std::atomic<uint64_t> worlds = 0;
    std::atomic<uint64_t> actors = 0;
    std::atomic<uint64_t> versions = 0;  // Of assets.
    std::atomic<uint64_t> streams = 0;   // Each on a new connection.
    std::atomic<uint64_t> stalls = 0;
    std::atomic<uint64_t> frames = 0;
  };

  // The daemon has the mannequin. It goes on until it is destroyed.
  Churn(const std::string& address, std::filesystem::path scratch);

  const Tally& tally() const { return tally_; }

  // The first call that failed and should not have.
  std::optional<std::string> failure() const;

 private:
  using Round = std::function<void(uint64_t number, const std::stop_token& stop)>;

  // On a thread of its own, and at most once in each `period`.
  void Repeat(std::chrono::milliseconds period, Round round);

  void DriveHome(uint64_t number);
  void ReplaceAWorld(uint64_t number);
  void EditAssets(uint64_t number);
  void Read(uint64_t number);
  void Stall(const std::stop_token& stop);

  const client::Client client_;
  const std::filesystem::path scratch_;
  Tally tally_;
  std::atomic<uint64_t> newest_world_ = 0;
  mutable std::mutex mutex_;
  std::optional<std::string> failure_;
  std::optional<client::Watcher> never_read_;
  std::vector<std::jthread> threads_;
};

}  // namespace posed::soak
