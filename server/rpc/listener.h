#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <sys/types.h>

#include "server/access/network.h"
#include "server/access/quotas.h"

namespace posed {

// Accepts connections for gRPC, which has no limit of its own on them. It does not tell when it
// closes one either, so this looks whether each descriptor is still the socket that it was.
class Listener {
 public:
  // Is given a connection's descriptor to own, on the listener's thread.
  using Taker = std::function<void(int socket, bool welcome)>;

  // On every address that HOST:PORT stands for.
  static Result<std::unique_ptr<Listener>> Bind(const std::string& listen, size_t most);
  ~Listener() { Stop(); }

  uint16_t port() const { return port_; }
  const ConnectionQuota& quota() const { return quota_; }

  void Start(Taker take);

  // Closes the port, and none of the connections.
  void Stop();

 private:
  struct Connection {
    ino_t inode;
    Loan place;
  };

  explicit Listener(size_t most) : quota_(most) {}

  std::error_code BindOne(SocketAddress address);
  void Run(const std::stop_token& stop, const Taker& take);
  void Accept(int from, const Taker& take);
  void ForgetClosed(WallClock::duration unless_done_within);

  ConnectionQuota quota_;
  std::vector<int> sockets_;
  uint16_t port_ = 0;
  std::map<int, Connection> open_;  // By descriptor.
  WallClock::time_point looked_{};
  std::jthread thread_;
};

}  // namespace posed
