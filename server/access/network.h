#pragma once

#include <string>
#include <vector>

#include <netinet/in.h>
#include <sys/socket.h>

#include "engine/core/result.h"

namespace posed {

struct SocketAddress {
  bool IsLoopback() const;

  uint16_t port() const { return ntohs(v4.sin_port); }  // Both families keep it in one place.
  void set_port(uint16_t port) { v4.sin_port = htons(port); }

  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6{};
  };
  socklen_t size = sizeof(sockaddr_in6);
};

// All that a HOST:PORT to listen on stands for, each once.
Result<std::vector<SocketAddress>> ResolveListenAddress(const std::string& text);

}  // namespace posed
