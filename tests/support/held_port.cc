#include "tests/support/held_port.h"

#include <stdexcept>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace posed::test {

// Sockets with SO_REUSEADDR can share a port if only one listens, but Linux does not choose such a
// port for one that asks for any.
HeldPort::HeldPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int yes = 1;
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof place;
  auto* generic = reinterpret_cast<sockaddr*>(&place);
  if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("cannot take a port");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

HeldPort::~HeldPort() { close(socket_); }

}  // namespace posed::test
