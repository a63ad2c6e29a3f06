#pragma once

#include <string>

#include "posed/client/options.h"

namespace posed::cli {

// The flags that every command takes.
struct Context {
  std::string server;         // HOST:PORT
  bool server_given = false;  // By the flag, and not by the environment or the default.
  bool json = false;          // Standard output gets one JSON document, and nothing else.
  client::Options options{};  // With the token and TLS.
};

}  // namespace posed::cli
