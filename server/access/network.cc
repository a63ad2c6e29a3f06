#include "server/access/network.h"

#include <algorithm>
#include <cstring>

#include <netdb.h>

#include "engine/core/text.h"
#include "server/host/address.h"

namespace posed {

bool SocketAddress::IsLoopback() const {
  if (any.sa_family == AF_INET) return ntohl(v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
  const in6_addr& address = v6.sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&address) ||
         (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == IN_LOOPBACKNET);
}

Result<std::vector<SocketAddress>> ResolveListenAddress(const std::string& text) {
  auto [host, port] = POSED_TRY(ParseListenAddress(text));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found); error != 0) {
    return Invalid("cannot listen on {}: {}", Quoted(text), gai_strerror(error));
  }
  std::vector<SocketAddress> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    SocketAddress address;
    address.size = std::min(address.size, each->ai_addrlen);
    std::memcpy(&address.v6, each->ai_addr, address.size);
    address.set_port(port);
    const auto same = [&](const SocketAddress& other) {
      return std::memcmp(&other.v6, &address.v6, address.size) == 0;
    };
    if (std::ranges::none_of(addresses, same)) addresses.push_back(address);
  }
  freeaddrinfo(found);
  return addresses;
}

}  // namespace posed
