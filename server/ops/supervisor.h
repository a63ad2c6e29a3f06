#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace posed {

// Tells systemd how the daemon is, by the protocol of sd_notify(3). Without $NOTIFY_SOCKET it does
// nothing. Any thread may use it, and none waits.
class Supervisor {
 public:
  Supervisor();

  void Ready() const { Send("READY=1"); }
  void Reloading() const;
  void Stopping() const { Send("STOPPING=1"); }
  void Alive() const;

  // How long it waits for Alive, if it does.
  std::optional<std::chrono::microseconds> patience() const { return patience_; }

 private:
  void Send(std::string_view message) const;

  std::string socket_;
  std::optional<std::chrono::microseconds> patience_;
};

}  // namespace posed
