#include "tests/e2e/relay.h"

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace posed::test {
namespace {

int NewSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

sockaddr_in Loopback(const std::string& address) {
  const size_t colon = address.rfind(':');
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<uint16_t>(std::stoi(address.substr(colon + 1)))),
          .sin_addr = {inet_addr(address.substr(0, colon).c_str())}};
}

sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

}  // namespace

Relay::Relay(const std::string& daemon_address) : listener_(NewSocket()) {
  sockaddr_in own = Loopback("127.0.0.1:0");
  socklen_t size = sizeof own;
  if (bind(listener_, Generic(own), size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, Generic(own), &size) != 0) {
    throw std::runtime_error("the relay cannot listen");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
  thread_ = std::jthread([=, this](const std::stop_token& stop) { Carry(stop, daemon_address); });
}

Relay::~Relay() {
  thread_ = {};
  close(listener_);
}

void Relay::Carry(const std::stop_token& stop, const std::string& daemon_address) {
  // The listener, and then a client's end and the daemon's for each connection.
  std::vector<pollfd> ends = {{listener_, POLLIN}};
  std::array<char, 1 << 16> bytes{};
  while (!stop.stop_requested()) {
    if (poll(ends.data(), ends.size(), /*timeout=*/10) <= 0) continue;
    for (size_t from = 1; from < ends.size(); ++from) {
      if (ends[from].revents == 0 || ends[from].fd < 0) continue;
      const bool reply = from % 2 == 0;
      int& to = ends[reply ? from - 1 : from + 1].fd;
      const ssize_t count = read(ends[from].fd, bytes.data(), bytes.size());
      if (count <= 0) {
        close(std::exchange(ends[from].fd, -1));
        close(std::exchange(to, -1));
      } else if (!reply || from / 2 > muted_) {
        send(to, bytes.data(), count, MSG_NOSIGNAL);
      }
    }
    if (ends[0].revents == 0) continue;
    ends.push_back({accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), POLLIN});
    ends.push_back({NewSocket(), POLLIN});
    sockaddr_in daemon = Loopback(daemon_address);
    if (connect(ends.back().fd, Generic(daemon), sizeof daemon) == 0) ++connections_;
  }
  for (size_t end = 1; end < ends.size(); ++end) close(ends[end].fd);
}

}  // namespace posed::test
