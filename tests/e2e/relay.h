#pragma once

#include <atomic>
#include <stop_token>
#include <string>
#include <thread>

namespace posed::test {

// Stands between clients and a daemon on loopback, so that replies can be lost on the way.
class Relay {
 public:
  explicit Relay(const std::string& daemon_address);
  ~Relay();

  const std::string& address() const { return address_; }

  // The connections made so far still carry requests, but nothing back.
  void LoseReplies() { muted_ = connections_.load(); }

  size_t connections() const { return connections_; }

 private:
  void Carry(const std::stop_token& stop, const std::string& daemon_address);

  int listener_;
  std::string address_;
  std::atomic<size_t> connections_ = 0;
  std::atomic<size_t> muted_ = 0;
  std::jthread thread_;
};

}  // namespace posed::test
