#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace posed {

// Names of PEM files. Each may be empty.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_authority;
  std::string peer_authority;  // Of other daemons' certificates.
};

struct AccessOptions {
  std::vector<std::string> token_key_files;  // The first signs this daemon's own tokens.
  TlsFiles tls;
  bool insecure = false;     // Serve beyond loopback even with no authentication.
  std::string probe_listen;  // HOST:PORT, if not empty.

  uint32_t max_connections = 4096;  // For gRPC, and again for HTTP.
  uint32_t max_streams = 16'384;
  uint32_t max_subject_streams = 0;  // 0 is a quarter of them all.
  uint32_t max_command_rate = 0;     // Commands a second for each caller. 0 is any number.
};

}  // namespace posed
