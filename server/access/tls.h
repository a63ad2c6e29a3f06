#pragma once

#include <memory>
#include <string>

#include "engine/core/result.h"
#include "server/access/access_options.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming)

namespace posed {

// The daemon's certificate and whom it trusts, all found fit for use.
struct Tls {
  // Null if `files` names no certificate.
  static Result<std::shared_ptr<const Tls>> Load(const TlsFiles& files);

  // PEM.
  std::string certificate;
  std::string key;
  std::string client_authority;  // Empty unless clients must show certificates.
  std::string peer_authority;    // Empty for the system's.

  std::shared_ptr<ssl_ctx_st> context;  // The same, for a server that calls OpenSSL itself.
};

}  // namespace posed
