#include "server/host/address.h"

#include <charconv>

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

}  // namespace posed
