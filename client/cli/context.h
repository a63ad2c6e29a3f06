#pragma once

#include <string>

namespace posed::cli {

// The flags that every command takes.
struct Context {
  std::string server;  // HOST:PORT
  bool json = false;   // Standard output gets one JSON document, and nothing else.
};

}  // namespace posed::cli
