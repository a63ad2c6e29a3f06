#include "server/host/address.h"

#include <charconv>

#include <arpa/inet.h>

#include "engine/core/text.h"

namespace posed {

Result<ListenAddress> ParseListenAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  const char* end = text.data() + text.size();
  uint16_t port = 0;
  if (colon != std::string::npos && colon > 0) {
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
    if (error == std::errc() && stop == end) return ListenAddress{text.substr(0, colon), port};
  }
  return Invalid("cannot listen on {}: an address is HOST:PORT", Quoted(text));
}

bool IsWildcard(const ListenAddress& address) {
  std::string host = address.host;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (in_addr v4{}; inet_aton(host.c_str(), &v4) == 1) return v4.s_addr == INADDR_ANY;
  in6_addr v6{};
  return inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_UNSPECIFIED(&v6);
}

}  // namespace posed
