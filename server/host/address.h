#pragma once

#include <cstdint>
#include <string>

#include "engine/core/result.h"

namespace posed {

struct ListenAddress {
  std::string host;   // As it was written, so an IPv6 address keeps its brackets.
  uint16_t port = 0;  // 0 takes a free one.
};

// Reads HOST:PORT.
Result<ListenAddress> ParseListenAddress(const std::string& text);

// Whether it stands for every address of the machine, and so names none to call.
bool IsWildcard(const ListenAddress& address);

}  // namespace posed
